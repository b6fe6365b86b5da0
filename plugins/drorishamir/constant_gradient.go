package drorishamir

import (
	"cmp"
	"fmt"
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// ConstantGradient is built around a method so that its gradient is G·e_1 at every iterate and at the output.
//
//	f(x) = G·x[1] + Σ_{t<T} h_t(x[t+1]),   g_t = ∇f(x_t) ± σ·e_{t+1}
//	G² = σ·(√(64LΔ(T − 1) + 9σ²) − 3σ)/(16(T − 1))
//
// The graph has T − 1 steps. Each h_t is an L-smooth bump that is flat at 0, at ±η_t·σ and where the
// output puts that coordinate. Those come from rehearsing the method. The theorem covers the steps
// x ← x − η_t·g_t, with η_t and the output's weights set by norms and inner products, as in SGD,
// AdaGrad-Norm and normalized SGD. Any other method gets the function built for SGD, no floor and
// the note outside_class.
//
// f is unbounded, so its optimum is null. A method that is covered cannot tell it from a function
// whose minimum is at least −Δ. That minimum is in the run's notes, and bounded = true runs on that
// function, which solves a quadratic program for each gradient.
//
// Source: Drori & Shamir (2020), Theorem 2 and Lemma 1.
var ConstantGradient = sdk.DefineProblem("constant_gradient", constantGradient{})

type constantGradient struct {
	Smoothness float64  `param:"smoothness" default:"1" above:"0" doc:"L."`
	InitialGap float64  `param:"initial_gap" default:"1" above:"0" doc:"Δ."`
	Noise      float64  `param:"noise" default:"1" above:"0" doc:"σ."`
	Slope      *float64 `param:"slope" above:"0" doc:"G; by default the largest that Δ allows for every method. A larger one raises initial_gap."`
	Bounded    bool     `param:"bounded" default:"false" doc:"Whether to run on Lemma 1's function, which has a minimum. It takes at most 200 steps."`
}

const (
	theorem2   = "Drori & Shamir 2020, Theorem 2"
	maxBounded = 200
)

func (c constantGradient) Build(env *sdk.Env) (*sdk.Instance, error) {
	n, err := steps(env, maxWalk)
	if err != nil {
		return nil, err
	}
	if c.Bounded && n > maxBounded {
		return nil, sdk.Refuse("bounded", "the bounded function takes at most %d steps, and the graph has %d: leave bounded out, since a method that the theorem covers runs the same on both", maxBounded, n)
	}
	L, sigma := c.Smoothness, c.Noise
	// This is the formula for G², with no difference to cancel when σ is large.
	slope := math.Sqrt(4 * L * c.InitialGap * sigma / (math.Sqrt(float64(64*L*c.InitialGap*float64(n))+num.Square(3*sigma)) + float64(3*sigma)))
	if c.Slope != nil {
		slope = *c.Slope
		c.InitialGap = max(c.InitialGap, (float64(float64(n)*num.Square(2*num.Square(slope)/sigma))+float64(1.5*num.Square(slope)))/L)
	}
	return &sdk.Instance{
		Facts: c.facts(n, sdk.Constants{sdk.InitialGap: c.InitialGap}), GradientCost: 4 * float64(n), MeasureCost: 4 * float64(n),
		Notes: []sdk.Note{{Name: "parameters", Text: fmt.Sprintf("T = %d, G² = %.7g", n+1, num.Square(slope))}},
		Adapt: func(r *sdk.Rehearsal) (*sdk.Instance, error) {
			return c.around(rehearseWalk(r, n, slope, sigma, 8*num.Square(slope/sigma)/L)), nil
		},
	}, nil
}

func (c constantGradient) facts(steps int, constants sdk.Constants) sdk.Facts {
	constants[sdk.Smoothness] = c.Smoothness
	return sdk.Facts{Dimension: steps + 1, Nonconvex: true, Constants: oneObjective(c.Noise, constants)}
}

func (c constantGradient) around(w *walk) *sdk.Instance {
	f := newBumps(w, c.Smoothness, false)
	for t, kept := range w.kept {
		b := w.reach(t)
		f.widths[t+1], f.centres[t+1] = b/4, b/4 // h⁺ climbs before b/2
		if math.Abs(kept)*w.noise <= b/2 {
			f.centres[t+1] = b * 3 / 4 // and h⁻ after it
		}
	}
	in := &sdk.Instance{Facts: c.facts(len(w.steps), sdk.Constants{}), Oracle: freshNoise{f, c.Noise}}
	twin := newTwin(w, f)
	if c.Bounded {
		in.Oracle = freshNoise{sdk.Plain(twin), c.Noise}
		in.Constants[sdk.Optimum], in.Constants[sdk.InitialGap] = twin.minimum(), c.InitialGap
	}
	if misfit := cmp.Or(w.misfit, w.outputMisfit); misfit != "" {
		if in.Notes = []sdk.Note{outside(theorem2, misfit)}; !c.Bounded {
			in.Constants[sdk.InitialGap] = math.Inf(1)
		}
		return in
	}
	in.Floors = w.floors(true, theorem2)
	in.Notes = []sdk.Note{{Name: "bounded_optimum", Text: fmt.Sprintf("%.10g", twin.minimum())}}
	return in
}
