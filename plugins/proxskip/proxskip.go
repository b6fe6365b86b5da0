// Package proxskip is ProxSkip for the consensus problem, which is known as Scaffnew.
package proxskip

import (
	"embed"
	"io/fs"
	"math"

	"github.com/optsweep/optsweep/plugins/method"
	"github.com/optsweep/optsweep/sdk"
)

//go:embed proxskip.go
var docs embed.FS

// Plugin is ProxSkip.
var Plugin = sdk.Plugin{Name: "proxskip", Docs: []fs.FS{docs}, Definitions: []*sdk.Definition{ProxSkip}}

// ProxSkip is Local SGD with control variates and a random number of local steps (Scaffnew).
//
//	y_i ← y_i − γ·(g(y_i) − h_i)     on each machine i, and then with probability p:
//	x   ← mean_i (y_i − (γ/p)·h_i)
//	h_i ← h_i + (p/γ)·(x − y_i)
//	y_i ← x
//
// The h_i start at zero. A round ends at the first heads, and its other queries go unused. If K steps
// pass with no heads, the round is spent with nothing sent, and the machines go on from their y_i in
// the next. So no stretch of local steps is cut short, and the iterates are the paper's for any K.
// The output is the latest x. A share (1 − p)^K of the rounds is silent: under 1% once K ≥ 5/p.
//
// Source: Mishchenko, Malinovsky, Stich & Richtárik (2022).
var ProxSkip = sdk.DefineAlgorithm("proxskip", proxSkip{})

type proxSkip struct {
	StepSize    sdk.Scalar `param:"step_size" above:"0" doc:"γ, the size of the local steps."`
	Probability *float64   `param:"probability" above:"0" max:"1" doc:"p, the chance to communicate after a step. By default the larger of 1/K and, if it is known, 1/√κ for κ = machine_smoothness/strong_convexity."`
}

func (a *proxSkip) Plan(p *sdk.Plan) error {
	if p.Graph.Sampled {
		return sdk.Refuse("", "ProxSkip needs every client in every round, and the graph draws only some: "+
			"use scaffold, remove the graph's clients, or keep this method to other graphs with `graphs`")
	}
	method.BelongsToSpan(p)
	p.Keeps(2 * method.ClientsSeen(p.Graph))
	if a.Probability == nil {
		a.Probability = new(1 / float64(p.Graph.LocalSteps))
		if c := p.Problem.Constants; c[sdk.MachineSmoothness] > 0 {
			*a.Probability = max(*a.Probability, math.Sqrt(min(1, c[sdk.StrongConvexity]/c[sdk.MachineSmoothness])))
		}
	}
	return nil
}

func (a proxSkip) Run(run *sdk.Run) {
	x, iterates, variates := run.Start(), run.NewMemory(), run.NewMemory()
	gamma, reach := a.StepSize, a.StepSize.By(1 / *a.Probability)
	gain := reach.Inv()
	for heard := false; run.NextRound(x); {
		steps, heads := 0, false
		for ; !heads && steps < run.Graph.LocalSteps; steps++ {
			heads = run.Coins().Float64() < *a.Probability
		}
		run.Parallel(func(m *sdk.Machines) {
			y, h := m.Own(iterates), m.Own(variates)
			if heard {
				h.Add(x.Times(gain), y.Times(gain.Neg()))
			}
			if heard || run.Round() == 1 {
				y.Copy(x)
			}
			walk(m, y, h, gamma, steps)
			if heads {
				message := m.Zeros()
				message.Set(y.By(1), h.Times(reach.Neg()))
				m.AverageInto(x, message)
			}
		})
		heard = heads
	}
}

// walk takes the local steps. Over a long stretch it pays to work on copies: unlike vectors in a
// memory, they step in the time of a sparse row.
func walk(m *sdk.Machines, kept, h sdk.Vec, gamma sdk.Scalar, steps int) {
	const long = 4
	y := kept
	if steps >= long {
		y, h = m.Receive(y), m.Receive(h)
	}
	for range m.Repeat(steps) {
		y.Add(m.Gradient(y).Times(gamma.Neg()), h.Times(gamma))
	}
	if steps >= long {
		kept.Copy(y)
	}
}
