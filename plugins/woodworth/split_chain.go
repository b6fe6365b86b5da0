package woodworth

import (
	"cmp"
	"fmt"
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// SplitChain is a chain whose links are dealt to two kinds of machine, so that a round reveals only one.
//
//	F_1(x) = −ℓ2·s·x_1 + (ℓ2/2)·[(1 − q)·x_d² + Σ_{even i<d} (x_i − x_{i+1})²] + (λ/2)·‖x‖²
//	F_2(x) = (ℓ2/2)·Σ_{odd i} (x_i − x_{i+1})² + (λ/2)·‖x‖²
//	β = √(1 + 2ℓ2/λ),   q = (β − 1)/(β + 1),   d = R + β, rounded up to an even number
//
// Machines hold F_1 and F_2 in turn, so their number must be even. However large K is, a
// zero-respecting method ends with a gap of at least ℓ2·s²·q^(2R+1)/(32(1 − q²)). For λ > 0,
// ℓ2 = (H − λ)/4. Otherwise ℓ2 = min{H/5, ζ*R/B}, and the ridge λ is ℓ2/(64R²). The scale s is as
// large as B or Δ, and ζ*, allow.
//
// Gradients are exact, unless a rotation spends the variance σ² on ignoring small coordinates.
//
// Source: Woodworth (2021), Theorems 17, 19 and 23, and Appendix D.2.
var SplitChain = sdk.DefineProblem("split_chain", splitChain{}).Metric(progressMetric, progressDoc)

type splitChain struct {
	class
	Heterogeneity *float64 `param:"heterogeneity" above:"0" doc:"ζ* ≥ ‖∇F_m(x*)‖; by default there is no limit."`
	Noise         float64  `param:"noise" default:"0" min:"0" doc:"σ: the oracle's variance is at most σ²."`
	Coupling      *float64 `param:"coupling" above:"0" doc:"ℓ2; by default as the proof takes it."`
	Ridge         *float64 `param:"ridge" above:"0" doc:"The λ in F_1 and F_2, at least strong_convexity; by default as the proof takes it."`
	placement
}

// A splitting is the inner parameters of a split chain: ℓ2, λ, β, q, 1 − q and s.
type splitting struct{ coupling, ridge, beta, decay, rest, scale float64 }

func (c splitChain) derive(g sdk.Graph) splitting {
	var s splitting
	rounds, limit := float64(g.Rounds), num.Or(c.Heterogeneity, math.Inf(1))
	if c.StrongConvexity > 0 {
		s.coupling, s.ridge = num.Or(c.Coupling, (c.Smoothness-c.StrongConvexity)/4), num.Or(c.Ridge, c.StrongConvexity)
	} else {
		s.coupling = num.Or(c.Coupling, min(c.Smoothness/5, limit*rounds / *c.Radius))
		s.ridge = num.Or(c.Ridge, s.coupling/(64*num.Square(rounds)))
	}
	s.beta = math.Sqrt(1 + 2*s.coupling/s.ridge)
	s.decay, s.rest = (s.beta-1)/(s.beta+1), 2/(s.beta+1)
	if c.Radius != nil {
		s.scale = *c.Radius * s.rest * math.Sqrt(s.rest*(1+s.decay)) / s.decay
	} else {
		s.scale = math.Sqrt(4 * s.rest * *c.InitialGap / (s.decay * s.coupling))
	}
	s.scale = min(s.scale, math.Sqrt(2*s.rest)*limit/s.coupling)
	return s
}

// best is x*_i.
func (s splitting) best(i float64) float64 { return s.scale * sdk.Pow(s.decay, i) / s.rest }

func (c splitChain) Build(env *sdk.Env) (*sdk.Instance, error) {
	g := env.Graph()
	if err := cmp.Or(c.settle(9), checkHalves(g)); err != nil {
		return nil, err
	}
	s, rounds := c.derive(g), float64(g.Rounds)
	length, err := c.length(2 * math.Ceil((rounds+s.beta)/2))
	switch {
	case err != nil:
		return nil, err
	case length%2 != 0:
		return nil, sdk.Refuse("length", "the links are dealt to two kinds of machine, so length must be even")
	case s.ridge < c.StrongConvexity:
		return nil, sdk.Refuse("ridge", "a ridge below strong_convexity, %g, would leave the instance less convex than that", c.StrongConvexity)
	}
	f, err := c.frame(env, length)
	if err != nil {
		return nil, err
	}
	oracle, d := newSplitOracle(f, s), float64(length)
	if f.rotated() {
		oracle.wild = 1 / (8 * queries(g))
		oracle.threshold = min(s.best(d)/2, c.Noise/s.coupling*math.Sqrt(oracle.wild/(8*d*(1-oracle.wild))))
	}

	minimizer, gap := f.point(s.best), s.decay*s.coupling*num.Square(s.scale)/(4*s.rest)
	c.Smoothness = atLeast(c.Smoothness, math.FMA(2, s.coupling, s.ridge))
	constants := c.constants(c.Noise, norm(minimizer), gap)
	disagreement := s.scale * s.coupling * math.Sqrt((1+s.decay)*(1-sdk.Pow(s.decay, 2*d))/(4*s.rest))
	constants[sdk.Optimum], constants[sdk.HessianSmoothness], constants[sdk.Heterogeneity] = -gap, 0, num.Or(c.Heterogeneity, disagreement)
	delete(constants, sdk.HeterogeneityBound)
	if oracle.threshold == 0 {
		constants[sdk.SampleSmoothness] = c.Smoothness
	}

	built := f.construction(oracle, constants, oracle.threshold, norm(minimizer))
	built.Heterogeneous, built.Minimizer = true, minimizer
	built.parameters = fmt.Sprintf("d = %d, ℓ2 = %.7g, λ = %.7g, q = %.8g, s = %.7g, α = %.7g", length, s.coupling, s.ridge, s.decay, s.scale, oracle.threshold)
	built.Floors = []sdk.Bound{{
		Value:  s.coupling * num.Square(s.scale) * sdk.Pow(s.decay, float64(2*g.Rounds+1)) / (32 * s.rest * (1 + s.decay)),
		Metric: gapMetric, Sense: sdk.Surely, Source: "Woodworth 2021, " + c.theorem(), Classes: f.stuck(),
	}}
	built.need(d >= rounds+s.beta, "the proof needs a length of at least R + β = %.4g", rounds+s.beta)
	built.need(built.Floors[0].Value > roundingError*gap, "the theorem's bound is within the rounding error of F*")
	return built.from(env)
}

func (c splitChain) theorem() string {
	switch {
	case c.Heterogeneity != nil:
		return "Theorem 23"
	case c.StrongConvexity > 0:
		return "Theorem 19"
	}
	return "Theorem 17"
}
