package woodworth

import (
	"math"
	"sort"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// CarmonChain is a non-convex chain whose gradient stays large until its last coordinate is reached.
//
//	F_T(u) = Σ_{i=1..T} Ψ(−u_{i−1})·Φ(−u_i) − Ψ(u_{i−1})·Φ(u_i),   u_0 = 1
//	F(x)   = (γ/s²)·F_T(s·ρ(x)) + (γ/10)·‖x‖²,   γ = H/156,   s = √(12γT/Δ)
//
// Ψ is a gate that opens past ½, Φ is a Gaussian ramp, and ρ projects softly onto a ball. The oracle
// shows the next coordinate with probability p = 529HΔ/(936Tσ² + 529HΔ), and T is the least length
// above P = min{KR, 8KRp + 12R(1 + ln M)}. A zero-respecting method ends with ‖∇F‖ ≥ γ/(2s) with
// probability 5/8, and surely if T > KR. F* is not known.
//
// Source: Woodworth (2021), Theorem 15 and Appendix C.5.
var CarmonChain = sdk.DefineProblem("carmon_chain", carmonChain{}).Metric(progressMetric, progressDoc)

type carmonChain struct {
	Smoothness float64 `param:"smoothness" default:"1" above:"0" doc:"H."`
	nonconvex
}

func (c carmonChain) reveal(length int) float64 {
	return num.Or(c.Reveal, leastReveal(529*c.Smoothness*c.InitialGap/(936*float64(length)), num.Square(c.Noise)))
}

func (c carmonChain) Build(env *sdk.Env) (*sdk.Instance, error) {
	g := env.Graph()
	length, err := c.length(float64(sort.Search(maxLength+1, func(t int) bool { return float64(t) > reach(g, c.reveal(t)) })))
	if err != nil {
		return nil, err
	}
	p, t := c.reveal(length), float64(length)
	built, err := c.construction(env, length, carmonRecipe{
		smoothness: c.Smoothness, gamma: c.Smoothness / 156, reveal: p, quiet: cutOff, threshold: 0.5, hidden: 1058, theorem: "Theorem 15",
	})
	if err != nil {
		return nil, err
	}
	built.Unrepeatable = p < 1
	if c.Rotation != nil && float64(built.Dimension) >= t*math.FMA(460800, sdk.Log(32*queries(g)*t), 1) {
		// In this dimension no algorithm is likely to guess a coordinate.
		floor := &built.Floors[0]
		floor.Classes, floor.Sense, floor.Probability = nil, sdk.WithProbability, 5.0/8
	}
	return built.instance(), nil
}

// cutOff is ∇_jF_T(u), where j is the last coordinate past ½.
func cutOff(u []float64) []float64 {
	j := len(u)
	for ; j > 0 && math.Abs(u[j-1]) <= 0.5; j-- {
		u[j-1] = 0
	}
	return carmonGradient(u, j)
}
