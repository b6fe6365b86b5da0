package woodworth

import (
	"fmt"
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// TwoPoint is one of two quadratics on the line, which the graph's n = MKR samples cannot tell apart.
//
//	F(x) = a·x²/2 + θ·b·x,   g(x) = ∇F(x) + N(0, σ²)
//	given B:  a = min{H, 3σ/(4B√n)},   b = aB
//	given Δ:  a = λ,                   b = min{√(2λΔ), 3σ/(4√n)}
//
// The hidden sign θ is 1 for even seeds and −1 for odd ones, so use as many of each. Over both signs,
// every algorithm has a mean gap of at least 0.619267·b²/(2a).
//
// Source: Woodworth (2021), Lemma 2.
var TwoPoint = sdk.DefineProblem("two_point", twoPoint{})

type twoPoint struct {
	class
	Noise     float64  `param:"noise" default:"1" above:"0" doc:"σ."`
	Curvature *float64 `param:"curvature" above:"0" doc:"a; by default as the proof takes it."`
	Slope     *float64 `param:"slope" above:"0" doc:"b; by default as the proof takes it."`
	Sign      *int     `param:"sign" min:"-1" max:"1" doc:"θ, for all seeds. One sign can be guessed, so there is then no floor."`
}

// bayesRisk is 1 − E tanh(t² + t·Z) at t = ¾, rounded down: the least share of the initial gap that
// is left when the samples' mean is t of its standard deviations from zero.
const bayesRisk = 0.619267

func (t twoPoint) Build(env *sdk.Env) (*sdk.Instance, error) {
	if err := t.settle(1); err != nil {
		return nil, err
	}
	if err := t.checkCurvature(t.Curvature); err != nil {
		return nil, err
	}
	if num.Or(t.Sign, 1) == 0 {
		return nil, sdk.Refuse("sign", "sign must be 1 or -1")
	}
	start, err := movedStart(env, 1)
	faint := 3 * t.Noise / (4 * math.Sqrt(queries(env.Graph())))
	o := hiddenSign{noise: t.Noise, sign: t.Sign}
	if t.Radius != nil {
		o.a = num.Or(t.Curvature, max(t.StrongConvexity, min(t.Smoothness, faint / *t.Radius)))
		o.b = num.Or(t.Slope, min(o.a**t.Radius, faint))
	} else {
		o.a = num.Or(t.Curvature, t.StrongConvexity)
		o.b = num.Or(t.Slope, min(math.Sqrt(2*o.a**t.InitialGap), faint))
	}
	// The floor holds from any start, since that is the same for both signs.
	radius, gap := o.b/o.a+norm(start), num.Square(o.b)/(2*o.a)
	constants := t.constants(t.Noise, radius, o.a*num.Square(radius)/2)
	constants[sdk.Radius] = atLeast(constants[sdk.Radius], radius)
	constants[sdk.InitialGap] = atLeast(constants[sdk.InitialGap], o.a*num.Square(radius)/2)
	constants[sdk.Optimum], constants[sdk.SampleSmoothness], constants[sdk.HessianSmoothness] = -gap, t.Smoothness, 0
	built := &construction{parameters: fmt.Sprintf("a = %.7g, b = %.7g", o.a, o.b), Instance: sdk.Instance{
		Facts: sdk.Facts{Dimension: 1, Constants: constants}, Oracle: o, GradientCost: 8, MeasureCost: 8,
		Floors: []sdk.Bound{{Value: bayesRisk * gap, Metric: gapMetric, Sense: sdk.InExpectation, Source: "Woodworth 2021, Lemma 2"}},
	}}
	if t.Sign != nil {
		built.Minimizer = []float64{-float64(*t.Sign) * o.b / o.a}
	}
	built.need(t.Sign == nil, "a fixed sign can be guessed")
	built.need(o.b <= faint*(1+1e-12), "the samples can tell the sign of a slope above %.7g", faint)
	return built.instance(), err
}

type hiddenSign struct {
	a, b, noise float64
	sign        *int
}

// slope returns θ·b.
func (o hiddenSign) slope(p *sdk.Points) sdk.Scalar {
	if o.sign != nil {
		return sdk.Const(float64(*o.sign) * o.b)
	}
	return p.PerSeed(alternating).By(o.b)
}

func (o hiddenSign) Loss(p *sdk.Points) sdk.Scalar {
	x := p.Point.At(0)
	return x.Mul(x.By(o.a / 2).Add(o.slope(p)))
}

func (o hiddenSign) ExactGradient(p *sdk.Points) sdk.Vec {
	return p.Sum(p.Point.By(o.a), p.Ones().Times(o.slope(p)))
}

func (o hiddenSign) Gradient(q *sdk.Query) sdk.Vec {
	return q.Sum(q.Point.By(o.a), q.Ones().Times(o.slope(&q.Points)), q.Normal().By(o.noise))
}
