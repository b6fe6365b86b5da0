package fedopt

import (
	"github.com/optsweep/optsweep/plugins/method"
	"github.com/optsweep/optsweep/sdk"
)

// FedProx is Local SGD with a proximal term, which holds each client near the server's iterate.
//
//	y ← y − η_t·(g(y) + μ·(y − x))    K times on each client of the round, from y = x
//	x ← mean y
//
// The K steps are the inexact solver for F_m(y) + (μ/2)·‖y − x‖². Clients count equally, and none
// straggles. At μ = 0 this is local_sgd.
//
// Source: Li, Sahu, Zaheer, Sanjabi, Talwalkar & Smith (2020).
var FedProx = sdk.DefineAlgorithm("fedprox", fedProx{})

type fedProx struct {
	StepSize sdk.Schedule `param:"step_size" min:"0" doc:"η, the size of the local steps."`
	Mu       sdk.Scalar   `param:"mu" default:"0.1" min:"0" doc:"μ, the weight of the proximal term. It is usually tuned from 0.001 to 1."`
}

func (fedProx) Plan(p *sdk.Plan) error {
	method.BelongsToSpan(p)
	p.Updates(p.Graph.LocalSteps * p.Graph.Rounds)
	return nil
}

func (a fedProx) Run(run *sdk.Run) {
	x, pulls := run.Start(), make([]sdk.Scalar, run.Graph.LocalSteps)
	work := func(m *sdk.Machines) {
		y := m.Receive(x)
		for t := range m.Steps() {
			pull := pulls[inRound(run, t)]
			y.Add(m.Gradient(y).Times(a.StepSize.At(t).Neg()), y.Times(pull.Neg()), x.Times(pull))
		}
		m.AverageInto(x, y)
	}
	for run.NextRound(x) {
		for k := 0; k < len(pulls) && (run.Round() == 1 || a.StepSize.Varies()); k++ {
			pulls[k] = a.StepSize.At(stepsBefore(run) + k + 1).Mul(a.Mu)
		}
		run.Parallel(work)
	}
}
