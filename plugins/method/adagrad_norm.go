package method

import "github.com/optsweep/optsweep/sdk"

// AdaGradNorm is SGD with one step size for all coordinates, which shrinks with the gradients so far.
// It keeps a number outside its state, so it cannot be placed locally.
type AdaGradNorm struct {
	StepSize    sdk.Schedule `param:"step_size" min:"0" doc:"The numerator η of the step."`
	Accumulator sdk.Scalar   `param:"initial_accumulator" default:"0" min:"0" doc:"b₀², which the sum of squares starts from."`

	squares *sdk.Scalar
}

// Plan implements [Planner].
func (*AdaGradNorm) Plan(s Setting) error {
	BelongsToSpan(s.Plan)
	return nil
}

// Prepare implements [Preparer].
func (a *AdaGradNorm) Prepare(*sdk.Run) { a.squares = new(a.Accumulator) }

// Start implements [Method].
func (AdaGradNorm) Start(run *sdk.Run) []sdk.Vec { return []sdk.Vec{run.Start()} }

// Update implements [Method].
func (a AdaGradNorm) Update(state []sdk.Vec, t int, o Oracle) {
	x := state[0]
	g := o.Gradient(x)
	*a.squares = a.squares.Add(g.NormSq())
	x.SubScaled(a.StepSize.At(t).Over(a.squares.Sqrt()), g)
}
