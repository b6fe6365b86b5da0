// Package linear has linear models on data, with their optimum solved for and their constants.
package linear

import (
	"embed"
	"io/fs"
	"math"
	"slices"

	"github.com/optsweep/optsweep/plugins/data"
	"github.com/optsweep/optsweep/plugins/loss"
	"github.com/optsweep/optsweep/plugins/network"
	"github.com/optsweep/optsweep/sdk"
)

//go:embed logistic.go least_squares.go softmax.go
var docs embed.FS

// Plugin is the linear models.
var Plugin = sdk.Plugin{
	Name: "linear", Docs: []fs.FS{docs, data.Docs},
	Definitions: append([]*sdk.Definition{Logistic, LeastSquares, Softmax}, data.Blocks...),
}

// A model has the attributes of every linear model.
type model struct {
	data.Input
	L2          float64 `param:"l2" default:"0" min:"0" doc:"Adds (l2/2)·|x|², the intercept included."`
	NonconvexL2 float64 `param:"nonconvex_l2" default:"0" min:"0" doc:"c: adds c·Σ x_j²/(1 + x_j²), which is not convex."`
	Intercept   bool    `param:"intercept" default:"false" doc:"Whether to append a feature that is always 1."`
}

func (m model) load(env *sdk.Env, labels data.Encoding) (*data.Loaded, error) {
	return m.Load(env, data.Needs{Labels: labels, Intercept: m.Intercept})
}

// plain returns the objective on plain slices.
func (m model) plain(loaded *data.Loaded, l loss.Loss) *network.Objective {
	return network.NewObjective(&network.Network{Widths: []int{loaded.Train.Rows.Dimension, l.Shape().Outputs}, Loss: l}, loaded, m.L2)
}

// vectorized returns the instance of a model with one output, on the SDK's kernels.
func (m model) vectorized(env *sdk.Env, loaded *data.Loaded, l loss.Loss, rowLoss sdk.RowLoss, targets []float64) (*sdk.Instance, error) {
	in := sdk.LinearModel{
		Rows: sdk.Rows(loaded.Train.Rows), Targets: targets, Loss: rowLoss, L2: m.L2, BatchSize: loaded.BatchSize, Shards: loaded.Shards,
	}.Instance()
	in.Heterogeneous, in.Notes = loaded.Clients() > 1, loaded.Notes
	if loaded.Test.Rows.Count > 0 {
		in.Metrics = m.plain(loaded, l).TestMetrics()
	}
	return m.complete(env, in, loaded, l)
}

// complete adds the optimum, the constants and the non-convex penalty to an instance.
func (m model) complete(env *sdk.Env, in *sdk.Instance, loaded *data.Loaded, l loss.Loss) (*sdk.Instance, error) {
	start, err := env.Start(in.Dimension)
	if err != nil {
		return nil, err
	}
	key := []any{loaded.Key, l, m.L2, m.NonconvexL2, start}
	solved, err := sdk.Cached(env, "solution", key, func() (solution, error) { return m.solve(loaded, l, start) })
	if err != nil {
		return nil, err
	}
	in.Constants, in.Minimizer = solved.Constants, solved.Minimizer
	for _, noise := range []sdk.Constant{sdk.Noise, sdk.NoiseBound} {
		if sigma, known := in.Constants[noise]; known && loaded.BatchSize > 1 {
			in.Constants[noise] = sigma / math.Sqrt(float64(loaded.BatchSize))
		}
	}
	loaded.AddEvidentConstants(in.Constants)
	if solved.Remark != "" {
		in.Notes = append(slices.Clip(in.Notes), sdk.Note{Name: "solution", Text: solved.Remark})
	}
	if m.NonconvexL2 > 0 {
		in.Oracle, in.Nonconvex = penalized{in.Oracle, m.NonconvexL2}, true
	}
	return in, nil
}
