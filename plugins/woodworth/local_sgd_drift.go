package woodworth

import (
	"cmp"
	"fmt"
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// LocalSGDDrift is a pair of objectives on which local steps drift apart unevenly.
//
//	G(x)   = (μ/2)·(x_1 − c)² + (H/2)·(x_2 − c·√(μ/H))² + (H/8)·(x_3² + (x_3)₊²)
//	F_1(x) = G(x) + (H/4)·x_4² + ζ*·x_4
//	F_2(x) = G(x) + (μ/2)·x_4² − ζ*·x_4
//	g(x)   = ∇F_m(x) ± σ·e_3
//
// Machines hold F_1 and F_2 in turn, so their number must be even. Local SGD with any constant step
// and K ≥ 2 ends with a mean gap of at least both of
//
//	min{μc²/8, Hσ²/(73728·μ²K²R²)}
//	min{(μc²/2)·(1 − 2μ/H − 1/(4R))^(2R), (H + 2μ)·ζ*²/(512·μ²R²)}
//
// Given B, c² = B²/2 and μ suits the larger of the two. Given Δ, μ = λ and c² = Δ/μ.
//
// Source: Woodworth (2021), Theorem 9 and Appendix B.4.
var LocalSGDDrift = sdk.DefineProblem("local_sgd_drift", localSGDDrift{})

type localSGDDrift struct {
	class
	Heterogeneity float64  `param:"heterogeneity" default:"1" min:"0" doc:"ζ* = ‖∇F_m(x*)‖."`
	Noise         float64  `param:"noise" default:"0" min:"0" doc:"σ."`
	Curvature     *float64 `param:"curvature" above:"0" doc:"μ, that of the flattest coordinate; by default as the proof takes it."`
}

func (d localSGDDrift) Build(env *sdk.Env) (*sdk.Instance, error) {
	g := env.Graph()
	if err := cmp.Or(d.settle(16), d.checkCurvature(d.Curvature), checkHalves(g)); err != nil {
		return nil, err
	}
	mu := num.Or(d.Curvature, d.curvature(g))
	oracle := drifting{
		kink:   newKink(d.Smoothness, mu, d.Noise, append(balanced(d.Smoothness, mu, d.distance(mu)), 0), math.FMA(2, mu, d.Smoothness)/4),
		uneven: []float64{0, 0, 0, math.FMA(-2, mu, d.Smoothness) / 4}, pull: []float64{0, 0, 0, d.Heterogeneity},
	}
	built := oracle.againstLocalSGD(g, d.class, oracle, d.floor(g, mu), "Theorem 9")
	built.Heterogeneous, built.Constants[sdk.Heterogeneity] = true, d.Heterogeneity
	delete(built.Constants, sdk.HeterogeneityBound)
	built.need(g.Machines == g.Clients && !g.Replacement, "the proof needs every client to work in every round")
	built.parameters = fmt.Sprintf("μ = %.7g, c = %.7g", mu, d.distance(mu))
	return built.from(env)
}

// distance is c.
func (d localSGDDrift) distance(mu float64) float64 {
	if d.Radius != nil {
		return *d.Radius / math.Sqrt2
	}
	return math.Sqrt(*d.InitialGap / mu)
}

func (d localSGDDrift) floor(g sdk.Graph, mu float64) float64 {
	h, rounds, gap := d.Smoothness, float64(g.Rounds), mu*num.Square(d.distance(mu))
	slow := gap / 2 * sdk.Pow(max(0, 1-2*mu/h-1/(4*rounds)), 2*rounds)
	drift := math.FMA(2, mu, h) * num.Square(d.Heterogeneity/(mu*rounds)) / 512
	return max(min(gap/8, biasTerm(g, h, mu, d.Noise)), min(slow, drift))
}

// curvature is the μ for the noise or that for the heterogeneity, whichever gives the higher floor.
func (d localSGDDrift) curvature(g sdk.Graph) float64 {
	if d.Radius == nil {
		return d.StrongConvexity
	}
	h, radius, rounds := d.Smoothness, *d.Radius, float64(g.Rounds)
	forNoise, forDrift := d.flattest(sdk.Pow(h*num.Square(d.Noise/(radius*depth(g))), 1.0/3)), d.flattest(h/(6*rounds))
	if rounds <= num.Square(h*radius/d.Heterogeneity) {
		forDrift = d.flattest(sdk.Pow(h*num.Square(d.Heterogeneity/(radius*rounds)), 1.0/3))
	}
	if d.floor(g, forNoise) > d.floor(g, forDrift) {
		return forNoise
	}
	return forDrift
}

// drifting has ∇F_m = ∇F ± (uneven·x + pull), coordinate by coordinate.
type drifting struct {
	*kink
	uneven, pull []float64
}

func (o drifting) Gradient(q *sdk.Query) sdk.Vec {
	g, own := o.kink.Gradient(q), q.Zeros()
	own.Mul(q.Point, q.Fixed(o.uneven))
	sign := q.PerClient(alternating)
	g.Add(own.Times(sign), q.Fixed(o.pull).Times(sign))
	return g
}

// alternating is 1 for even numbers and −1 for odd ones.
func alternating(i int) float64 { return float64(1 - 2*(i&1)) }

func checkHalves(g sdk.Graph) error {
	if g.Clients%2 != 0 {
		return sdk.Refuse("", "half of the machines hold each of this problem's two objectives, and the graph has %d: give it an even number", g.Clients)
	}
	return nil
}
