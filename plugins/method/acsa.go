package method

import (
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// ACSA is Lan's accelerated stochastic approximation (Woodworth 2021, Algorithm 1).
type ACSA struct {
	StepSize   *sdk.Schedule `param:"step_size" min:"0" doc:"η, the step that x_ag takes from x_md; 1/(2H) is safe. By default the one that the theorem prescribes."`
	Multistage *bool         `param:"multistage" doc:"Whether to take Ghadimi & Lan's multi-stage form for strongly convex problems; by default, if restarts are given, or the step size is omitted and that form has the lesser bound."`
	Restarts   []int         `param:"restarts" optional:"true" min:"1" doc:"The updates after which the multi-stage form starts again, in order; by default those that its theorem prescribes."`

	lambda float64
}

// Prepare implements [Preparer].
func (a *ACSA) Prepare(run *sdk.Run) { a.lambda = run.Problem.Constants[sdk.StrongConvexity] }

// Start implements [Method].
func (ACSA) Start(run *sdk.Run) []sdk.Vec { return []sdk.Vec{run.Start(), run.Start()} }

// Update implements [Method].
func (a ACSA) Update(state []sdk.Vec, t int, o Oracle) {
	if a.Restarts != nil {
		a.updateInStages(state, t, o)
		return
	}
	ag, x, md := state[0], state[1], o.Zeros()
	beta := float64(t+1) / 2
	md.Set(x.By(1/beta), ag.By(1-1/beta))
	x.SubScaled(a.StepSize.At(t).By(beta), o.Gradient(md))
	ag.Set(x.By(1/beta), ag.By(1-1/beta))
}

// Plan implements [Planner].
func (a *ACSA) Plan(s Setting) error {
	BelongsToSpan(s.Plan)
	theorem, err := a.Choose(s)
	if err == nil && s.Output() == sdk.Last {
		s.Promise(Suboptimality, theorem.Bound, theorem.Source)
	}
	return err
}

// Choose fills in the omitted attributes, and returns what then holds of the last iterate.
func (a *ACSA) Choose(s Setting) (theorem Theorem, err error) {
	multistage := a.Restarts != nil || a.StepSize == nil && s.stagesPay()
	if a.Multistage != nil {
		multistage = *a.Multistage
	}
	if a.StepSize == nil {
		if s = s.Prescribing(); s.Problem.Nonconvex {
			return theorem, s.RequireConvex()
		}
	}
	switch {
	case multistage:
		theorem, err = a.chooseStages(s)
	case a.Restarts != nil:
		err = sdk.Refuse("restarts", "only the multi-stage form restarts: remove restarts, or multistage = false")
	case a.StepSize == nil:
		theorem = s.lan(s.lanStep())
	default:
		theorem = s.lan(*a.StepSize)
	}
	a.StepSize = &theorem.Step
	return theorem.provided(s.Sequential() && !s.Problem.Nonconvex), err
}

// lanStep is γ* of Lan (2012), Corollary 1, with which the bound is under 4HB²/(T(T+2)) + 4σB/√T.
func (s Setting) lanStep() sdk.Schedule {
	T := float64(s.Steps)
	return sdk.Steady(Least(1/(2*s.Constant(sdk.Smoothness)), s.Radius()*math.Sqrt(3/(s.Variance()*(T+2)*(T+2)*(T+2)))))
}

func (s Setting) lan(step sdk.Schedule) Theorem {
	T := float64(s.Steps)
	eta, constant := step.Constant()
	return Theorem{
		Step:   step,
		Bound:  sum(2*num.Square(s.Radius())/(eta*T*(T+2)), 2*eta*s.Variance()*num.Square(T+2)/(3*T)),
		Source: "Lan (2012), Theorem 2",
	}.provided(constant && eta <= 1/(2*s.Constant(sdk.Smoothness)))
}
