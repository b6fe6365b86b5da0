package variance

import (
	"github.com/optsweep/optsweep/plugins/method"
	"github.com/optsweep/optsweep/plugins/placement"
	"github.com/optsweep/optsweep/sdk"
)

// SAGA is SGD on a finite sum, corrected with a table of the components' latest gradients.
//
//	x       ← x − η·(∇f_i(x) − table_i + mean_j table_j)    for a random i
//	table_i ← ∇f_i at the point that was queried
//
// It needs one machine and a finite sum of n components. The first n queries fill the table at the
// start, and it holds n vectors for each run. An omitted step size is 1/(3H₁), for the samples'
// smoothness H₁.
//
// Source: Defazio, Bach & Lacoste-Julien (2014).
var SAGA = sdk.DefineAlgorithm("saga", saga{})

type saga struct {
	StepSize *sdk.Schedule `param:"step_size" min:"0" doc:"The step size η; by default the one that the theorem prescribes."`
}

func (a *saga) Plan(p *sdk.Plan) error {
	if err := requireOneMachine(p); err != nil {
		return err
	}
	method.BelongsToSpan(p)
	s, n := placement.SingleMachineSetting(p).Prescribing(), p.Problem.ComponentsOf(0)
	p.Updates(s.Steps - n)
	p.Keeps(float64(min(n, s.Steps)))
	if a.StepSize != nil {
		return nil
	}
	a.StepSize = new(sdk.Steady(1 / (3 * s.Constant(sdk.SampleSmoothness))))
	return s.RequireConvex()
}

func (a saga) Run(run *sdk.Run) {
	x, mean, table, n := run.Start(), run.Zeros(), run.NewMemory(), run.Problem.ComponentsOf(0)
	placement.Program(run, x, func(b *placement.Budget) {
		// refresh puts a component's gradient in the table, and returns by how much that changed.
		refresh := func(m *sdk.Machines, i sdk.Sample) sdk.Vec {
			entry, change := m.OwnFor(table, i), m.Zeros()
			g := m.GradientOn(i, x)
			change.Set(g.By(1), entry.By(-1))
			entry.Copy(g)
			return change
		}
		for i := range n {
			m := b.Step()
			mean.Add(refresh(m, placement.Component(m, i)).By(1 / float64(n)))
		}
		for t := 1; ; t++ {
			m := b.Step()
			change, step := refresh(m, m.DrawComponent()), a.StepSize.At(t).Neg()
			x.Add(change.Times(step), mean.Times(step))
			mean.Add(change.By(1 / float64(n)))
		}
	})
}
