package recursive

import (
	"github.com/optsweep/optsweep/plugins/placement"
	"github.com/optsweep/optsweep/sdk"
)

// STORM is SGD with a momentum that is corrected for the last step, and a step size that adapts.
//
//	d   ← g(x; z) + (1 − a)·(d − g(x_before; z))    on a fresh z; at first d = g(x; z)
//	η   = k/(w + Σ ‖g(x; z)‖²)^(1/3)                summed over the updates so far
//	x   ← x − η·d
//	a   = min{1, c·η²}
//
// step_size is k. The sum is of whole norms, and nothing is clipped. On one machine z is one sample. On
// several it is ⌊K/2⌋ on each, and they send both gradients; at K = 1 that takes two rounds.
//
// Source: Cutkosky & Orabona (2019).
var STORM = sdk.DefineAlgorithm("storm", storm{})

type storm struct {
	K sdk.Scalar `param:"step_size" min:"0" doc:"k, the numerator of the step size."`
	W sdk.Scalar `param:"initial_accumulator" default:"0.1" above:"0" doc:"w, which the sum of squares starts from."`
	C sdk.Scalar `param:"forgetting" default:"100" min:"0" doc:"c: the larger it is, the sooner old gradients are forgotten. It is usually tuned on a log scale."`
}

func (storm) Plan(p *sdk.Plan) error {
	_, err := plan(p)
	return err
}

func (a storm) Run(run *sdk.Run) {
	x, before, g, d := run.Start(), run.Zeros(), run.Zeros(), run.Zeros()
	placement.Program(run, x, func(b *placement.Budget) {
		e := placement.NewEstimator(run, b, inRounds(run.Graph))
		e.AddFresh(g, 1, x)
		for squares, keep := a.W, sdk.Const(0); ; {
			d.Set(g.By(1), d.Times(keep))
			squares = squares.Add(g.NormSq())
			eta := a.K.Over(squares.Log().By(1.0 / 3).Exp())
			before.Copy(x)
			x.SubScaled(eta, d)
			keep = a.C.Mul(eta).Mul(eta).Complement().Max(sdk.Const(0))
			g.Set()
			e.AddPair(g, x, d, before)
		}
	})
}
