package drorishamir

import (
	"fmt"
	"math"
	"slices"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// ConstantGradientHessian is the constant_gradient with a Lipschitz Hessian, for the iterates alone.
//
//	f(x) = G·x[1] + Σ_{t<T} h_t(x[t+1]),   g_t = ∇f(x_t) ± σ·e_{t+1}
//	G² = (3σ/32)·(256ρΔ²/(T − 1)²)^(1/3)
//
// Each h_t is a cubic bump that is flat at 0 and at ±η_t·σ, with a third derivative of at most ρ. The
// gradient is G·e_1 at every iterate, and f falls by at most Δ along the run. But f is unbounded, so the
// constants optimum and initial_gap are null. Its smoothness depends on the steps, so a method is not
// told it.
//
// The theorem covers the same steps as for constant_gradient, and no average of the iterates.
//
// Source: Drori & Shamir (2020), Theorem 3.
var ConstantGradientHessian = sdk.DefineProblem("constant_gradient_hessian", constantGradientHessian{})

type constantGradientHessian struct {
	HessianSmoothness float64  `param:"hessian_smoothness" default:"1" above:"0" doc:"ρ."`
	InitialGap        float64  `param:"initial_gap" default:"1" above:"0" doc:"Δ ≥ f(x_1) − f(x_t), for every iterate."`
	Noise             float64  `param:"noise" default:"1" above:"0" doc:"σ."`
	Slope             *float64 `param:"slope" above:"0" doc:"G; by default the largest that Δ allows for every method. With a larger one there is a floor only if this method's run falls by at most Δ."`
}

const theorem3 = "Drori & Shamir 2020, Theorem 3"

func (c constantGradientHessian) Build(env *sdk.Env) (*sdk.Instance, error) {
	n, err := steps(env, maxWalk)
	if err != nil {
		return nil, err
	}
	rho, sigma := c.HessianSmoothness, c.Noise
	slope := num.Or(c.Slope, math.Sqrt(3*sigma/32*sdk.Pow(256*rho*num.Square(c.InitialGap/float64(n)), 1.0/3)))
	return &sdk.Instance{
		Facts: c.facts(n, sdk.Constants{}), GradientCost: 6 * float64(n), MeasureCost: 6 * float64(n),
		Notes: []sdk.Note{{Name: "parameters", Text: fmt.Sprintf("T = %d, G² = %.7g", n+1, num.Square(slope))}},
		Adapt: func(r *sdk.Rehearsal) (*sdk.Instance, error) {
			return c.around(rehearseWalk(r, n, slope, sigma, slope*math.Sqrt(32/(3*rho*cube(sigma))))), nil
		},
	}, nil
}

func (c constantGradientHessian) facts(steps int, constants sdk.Constants) sdk.Facts {
	constants[sdk.HessianSmoothness] = c.HessianSmoothness
	return sdk.Facts{Dimension: steps + 1, Nonconvex: true, Constants: oneObjective(c.Noise, constants)}
}

func (c constantGradientHessian) around(w *walk) *sdk.Instance {
	f := newBumps(w, c.HessianSmoothness, true)
	for t := range w.steps {
		f.widths[t+1], f.centres[t+1] = w.reach(t)/2, w.reach(t)/2
	}
	smoothness := c.HessianSmoothness * slices.Max(f.widths) / 2
	in := &sdk.Instance{Facts: c.facts(len(w.steps), sdk.Constants{sdk.Smoothness: smoothness}), Oracle: freshNoise{f, c.Noise}}
	switch fall := -slices.Min(f.values(w)); {
	case w.misfit != "":
		in.Notes = []sdk.Note{outside(theorem3, w.misfit)}
	case w.aggregates:
		in.Notes = []sdk.Note{outside(theorem3, aggregatesMisfit)}
	case fall > c.InitialGap*(1+1e-8): // the bumps are a little short
		in.Notes = []sdk.Note{{Name: "no_floor", Text: fmt.Sprintf("with this slope f falls by %.7g, which is more than initial_gap", fall)}}
	default:
		in.Floors = w.floors(w.outputIsIterate, theorem3)
	}
	return in
}
