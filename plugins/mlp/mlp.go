// Package mlp has a small neural network on data, as a real non-convex problem.
package mlp

import (
	"embed"
	"io/fs"
	"slices"

	"github.com/optsweep/optsweep/plugins/data"
	"github.com/optsweep/optsweep/plugins/loss"
	"github.com/optsweep/optsweep/plugins/network"
	"github.com/optsweep/optsweep/sdk"
)

//go:embed mlp.go
var docs embed.FS

// Plugin is the neural network.
var Plugin = sdk.Plugin{Name: "mlp", Docs: []fs.FS{docs, data.Docs}, Definitions: append([]*sdk.Definition{MLP}, data.Blocks...)}

// MLP is a fully connected network with biases, trained on data.
//
//	F(x) = mean of loss(W_L·act(… act(W_1·a + b_1) …) + b_L, y) + (l2/2)·|x|²
//
// x holds each layer's W, unit by unit, and then its b. Runs start from zero biases and Gaussian
// weights of variance 2/(inputs + units) (Glorot & Bengio 2010), the same for all seeds.
var MLP = network.DeclareTestMetrics(sdk.DefineProblem("mlp", mlp{}))

type mlp struct {
	data.Input
	Hidden     []int   `param:"hidden" default:"[32]" min:"1" max:"65536" doc:"The widths of the hidden layers."`
	Activation string  `param:"activation" default:"tanh" choices:"tanh,relu" doc:"That of the hidden units. With relu, F is not smooth."`
	Loss       string  `param:"loss" default:"cross_entropy" choices:"cross_entropy,squared" doc:"Cross entropy over the classes, or half the squared error of one output."`
	L2         float64 `param:"l2" default:"0" min:"0" doc:"Adds (l2/2)·|x|²."`
	StartSeed  int64   `param:"start_seed" default:"0" min:"0" doc:"Seed of the starting weights."`
}

const maxParameters = 1 << 26

func (m mlp) Build(env *sdk.Env) (*sdk.Instance, error) {
	if len(m.Hidden) == 0 {
		return nil, sdk.Refuse("hidden", `give at least one layer; without any, use problem "softmax" or "least_squares"`)
	}
	needs := data.Needs{Labels: data.Classes}
	if m.Loss == "squared" {
		needs.Labels = data.Numbers
	}
	loaded, err := m.Load(env, needs)
	if err != nil {
		return nil, err
	}
	net := &network.Network{Biases: true, Activation: network.Activations[m.Activation], Loss: loss.Squared{}}
	if needs.Labels == data.Classes {
		net.Loss = loss.Softmax{Classes: loaded.Classes}
	}
	net.Widths = slices.Concat([]int{loaded.Train.Rows.Dimension}, m.Hidden, []int{net.Loss.Shape().Outputs})
	if net.Size() > maxParameters {
		return nil, sdk.Refuse("hidden", "the network has %d parameters, past the limit of %d", net.Size(), maxParameters)
	}

	objective := network.NewObjective(net, loaded, m.L2)
	in := objective.Instance()
	in.Nonconvex = true
	if in.Start, err = env.Start(in.Dimension); err != nil {
		return nil, err
	}
	if in.Start == nil {
		in.Start = net.Glorot(m.StartSeed)
	}
	// F is never negative, so its first value bounds the gap.
	key := []any{loaded.Key, m.Hidden, m.Activation, m.L2, in.Start}
	in.Constants[sdk.InitialGap], err = sdk.Cached(env, "gap", key, func() (float64, error) { return objective.Loss(in.Start), nil })
	loaded.AddEvidentConstants(in.Constants)
	return in, err
}
