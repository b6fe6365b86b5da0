package accelerated

import (
	"cmp"
	"math"

	"github.com/optsweep/optsweep/plugins/method"
	"github.com/optsweep/optsweep/plugins/placement"
	"github.com/optsweep/optsweep/sdk"
)

// MaSS is Nesterov's method with a compensation term, for models that fit their data exactly.
//
//	u = (w + α·v)/(1 + α)
//	w ← u − η·g(u)
//	v ← (1 − α)·v + α·u − η/(α·κ̃)·g(u)
//
// It makes one update a round, on b = M·K gradients, and the output is w. With κ̃ = 1 it is Nesterov's
// method. What is omitted follows from H, the samples' smoothness H₁ and the growth constant λ, with
// H₁/λ as the bound on the statistical condition number:
//
//	η = 1/(H₁/b + (1 − 1/b)·H),   κ̃ = H₁/(λb) + 1 − 1/b,   α = √(ηλ/κ̃)
//
// On least squares with F* = 0, the error then falls as (1 − α)^t. Where λ or H₁ is not known, α and
// κ̃ are the defaults of the authors' code, 0.05 and 12.
//
// Source: Liu & Belkin (2018), eq. 14 and Theorem 2; Woodworth (2021), eq. 83.
var MaSS = sdk.DefineAlgorithm("mass", placement.Minibatch[mass]{})

type mass struct {
	StepSize  *sdk.Scalar `param:"step_size" min:"0" doc:"η; by default the one that the theorem prescribes."`
	Alpha     *sdk.Scalar `param:"alpha" above:"0" max:"1" doc:"α, for the momentum (1 − α)/(1 + α); by default the one that the theorem prescribes."`
	Condition *sdk.Scalar `param:"statistical_condition" min:"1" doc:"κ̃, the statistical condition number of a minibatch; by default its bound."`

	factors *massFactors
}

// massFactors are those of an update, worked out once.
type massFactors struct{ ofW, ofV, keep, push sdk.Scalar }

func (a *mass) Plan(s method.Setting) error {
	method.BelongsToSpan(s.Plan)
	s = s.Prescribing()
	share := 1 / (float64(s.Machines) * float64(s.Queries))
	batched := func(sample, mean float64) *sdk.Scalar { return new(sdk.Const(math.FMA(share, sample-mean, mean))) }
	if a.StepSize == nil {
		a.StepSize = new(batched(s.Constant(sdk.SampleSmoothness), s.Constant(sdk.Smoothness)).Inv())
	}
	lambda := s.Growth()
	if lambda <= 0 || !s.Knows(sdk.SampleSmoothness) {
		a.Alpha, a.Condition = cmp.Or(a.Alpha, new(sdk.Const(0.05))), cmp.Or(a.Condition, new(sdk.Const(12)))
	}
	if a.Condition == nil {
		a.Condition = batched(s.Constant(sdk.SampleSmoothness)/lambda, 1)
	}
	if a.Alpha == nil {
		a.Alpha = new(sdk.Const(min(1, math.Sqrt(a.StepSize.Value()*lambda/a.Condition.Value()))))
	}
	return nil
}

func (a *mass) Prepare(*sdk.Run) {
	share := a.Alpha.Add(sdk.Const(1)).Inv()
	a.factors = &massFactors{share, share.Mul(*a.Alpha), a.Alpha.Complement(), a.StepSize.Over(a.Alpha.Mul(*a.Condition))}
}

func (mass) Start(run *sdk.Run) []sdk.Vec { return []sdk.Vec{run.Start(), run.Start()} }

func (a mass) Update(state []sdk.Vec, _ int, o method.Oracle) {
	w, v, u, f := state[0], state[1], o.Zeros(), a.factors
	u.Set(w.Times(f.ofW), v.Times(f.ofV))
	g := o.Gradient(u)
	w.Set(u.By(1), g.Times(a.StepSize.Neg()))
	v.Set(v.Times(f.keep), u.Times(*a.Alpha), g.Times(f.push.Neg()))
}
