package method

import "github.com/optsweep/optsweep/sdk"

// NormalizedSGD is x ← x − η_t·g/‖g‖.
type NormalizedSGD struct {
	StepSize sdk.Schedule `param:"step_size" min:"0" doc:"The length η of a step."`
}

// Plan implements [Planner].
func (*NormalizedSGD) Plan(s Setting) error {
	BelongsToSpan(s.Plan)
	return nil
}

// Start implements [Method].
func (NormalizedSGD) Start(run *sdk.Run) []sdk.Vec { return []sdk.Vec{run.Start()} }

// Update implements [Method].
func (a NormalizedSGD) Update(state []sdk.Vec, t int, o Oracle) {
	x := state[0]
	g := o.Gradient(x)
	x.SubScaled(a.StepSize.At(t).Over(g.Norm()), g)
}
