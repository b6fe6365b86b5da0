package woodworth

import (
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// SmoothCarmonChain is the carmon_chain with an oracle that is mean-squared smooth, as Spider needs.
//
//	E‖g(x; z) − g(y; z)‖² ≤ L²·‖x − y‖²
//	p = min{1, max{(LΔ/(74σ²KR))^(2/3), (1 + ln M)/(74^(2/3)·K)}}
//	T = ⌊P(p)⌋ + 1,   γ = L·√p/53986,   s = √(12γT/Δ)
//
// It hides the next coordinate behind a smooth step, and may be asked for one sample at several
// points. Hiding is off, p = 1, if K ≤ 24(1 + ln M) or σ² ≤ LΔ/(74(KR + 1)). A zero-respecting method
// that picks those points before it sees the sample ends with ‖∇F‖ ≥ γ/(2s) with probability 5/8, and
// surely if T > KR.
//
// Source: Woodworth (2021), Theorem 24 and Appendix D.3.
var SmoothCarmonChain = sdk.DefineProblem("smooth_carmon_chain", smoothCarmonChain{}).Metric(progressMetric, progressDoc)

type smoothCarmonChain struct {
	Smoothness float64 `param:"smoothness" default:"1" above:"0" doc:"L, the mean-squared smoothness."`
	nonconvex
}

func (c smoothCarmonChain) reveal(g sdk.Graph) float64 {
	k, signal := float64(g.LocalSteps), c.Smoothness*c.InitialGap/(74*num.Square(c.Noise))
	if k <= 24*logMachines(g) || signal >= depth(g)+1 {
		return 1
	}
	return min(1, max(sdk.Pow(signal/depth(g), 2.0/3), logMachines(g)/(sdk.Pow(74, 2.0/3)*k)))
}

func (c smoothCarmonChain) Build(env *sdk.Env) (*sdk.Instance, error) {
	g := env.Graph()
	p := num.Or(c.Reveal, c.reveal(g))
	length, err := c.length(math.Floor(reach(g, p)) + 1)
	if err != nil {
		return nil, err
	}
	built, err := c.construction(env, length, carmonRecipe{
		smoothness: c.Smoothness, gamma: c.Smoothness * math.Sqrt(p) / 53986, reveal: p, quiet: fadeOut, threshold: 0.25, hidden: 4232, theorem: "Theorem 24",
	})
	if err != nil {
		return nil, err
	}
	in := built.instance()
	in.Constants[sdk.MeanSquaredSmoothness] = c.Smoothness
	return in, nil
}

// fadeOut is the gradient at the point whose coordinates are faded by 1 − Θ_i, faded in the same way:
//
//	Θ_i = Γ(1 − √(Σ_{j≥i} Γ(|u_j|)²))
func fadeOut(u []float64) []float64 {
	shown, tail, end := make([]float64, len(u)), 0.0, 0
	for i := len(u) - 1; i >= 0; i-- {
		if tail < 1 { // beyond that, Θ stays 0
			tail += num.Square(smoothStep(math.Abs(u[i])))
		}
		if shown[i] = 1 - smoothStep(1-math.Sqrt(tail)); shown[i] != 0 {
			end = max(end, i+1)
		}
		u[i] *= shown[i]
	}
	g := carmonGradient(u, end)
	for i := range end {
		g[i] *= shown[i]
	}
	return g
}

// smoothStep is Γ, which rises from 0 at ¼ to 1 at ½ as the integral of bump.
func smoothStep(t float64) float64 {
	switch {
	case t <= 0.25:
		return 0
	case t >= 0.5:
		return 1
	case t > 0.375:
		return 1 - smoothStep(0.75-t)
	}
	sum := 0.0
	for _, point := range quadrature {
		sum = math.FMA(point.weight, bump(math.FMA(t-0.25, point.node, 0.25)), sum)
	}
	return sum * (t - 0.25) / bumpArea
}

func bump(t float64) float64 { return sdk.Exp(-1 / (100 * (t - 0.25) * (0.5 - t))) }

const bumpArea = 0.0886150949868

// quadrature is Gauss–Legendre on [0, 1]. Newton's method finds its nodes, from guesses that are
// rounded so that every CPU gets the same bits.
var quadrature = func() (rule [32]struct{ node, weight float64 }) {
	const n = float64(len(rule))
	for i := range rule {
		x, slope := math.Round(1e4*math.Cos(math.Pi*(float64(i)+0.75)/(n+0.5)))/1e4, 0.0
		for range 6 {
			legendre, before := x, 1.0
			for k := 2.0; k <= n; k++ {
				legendre, before = math.FMA(math.FMA(2, k, -1)*x, legendre, (1-k)*before)/k, legendre
			}
			slope = n * math.FMA(x, legendre, -before) / math.FMA(x, x, -1)
			x -= legendre / slope
		}
		rule[i].node, rule[i].weight = (x+1)/2, 1/(math.FMA(-x, x, 1)*num.Square(slope))
	}
	return rule
}()
