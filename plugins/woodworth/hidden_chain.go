package woodworth

import (
	"fmt"
	"math"
	"sort"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// HiddenChain is a convex chain whose noise hides the next coordinate from all but a share p of queries.
//
//	F(x) = −ψ'(s)·x_1 + Σ_{i=1..N} ψ(x_i − x_{i+1}),   s = B/N^1.5,   x_{N+1} = 0
//
// The link ψ has a bounded slope, so hiding costs a bounded variance, and p is as small as σ allows.
// N is twice the progress P = min{KR, 8KRp + 12R(1 + ln M)} that a zero-respecting method is likely
// to make. Its gap is then at least
//
//	huber    HB²/(32N²)        with probability ½
//	cubic    HB²/(24N²)        with probability ½; ∇²F is Lipschitz, and H is lowered if that gives more
//	arctan   HB²·ln 2/(16N²)   with probability ¾
//
// and surely so if P = KR. With a length given, p is the least that the variance allows.
//
// Source: Woodworth (2021), Theorems 11 and 22, eqs. 106–111 and 492.
var HiddenChain = sdk.DefineProblem("hidden_chain", hiddenChain{}).Metric(progressMetric, progressDoc)

type hiddenChain struct {
	Smoothness        float64  `param:"smoothness" default:"1" above:"0" doc:"H."`
	Radius            float64  `param:"radius" default:"1" above:"0" doc:"B ≥ ‖x*‖."`
	Noise             float64  `param:"noise" default:"1" min:"0" doc:"σ: the oracle's variance is at most σ²."`
	Link              string   `param:"link" default:"huber" choices:"arctan,huber,cubic" doc:"ψ: that of the main text, of Theorem 11 or of Theorem 22."`
	HessianSmoothness *float64 `param:"hessian_smoothness" above:"0" doc:"The Lipschitz constant of ∇²F, for the cubic link; 1 by default."`
	Sharpness         *float64 `param:"sharpness" above:"0" doc:"β, for the arctan link; 2/(s·√H) by default."`
	Reveal            *float64 `param:"reveal_probability" above:"0" max:"1" doc:"p; by default from σ."`
	Threshold         *float64 `param:"threshold" min:"0" doc:"α, up to which a coordinate counts as not reached under a rotation; by default from σ."`
	placement
}

const (
	arctan = "arctan"
	huber  = "huber"
	cubic  = "cubic"
)

// A hiding is the inner parameters of a hidden chain.
type hiding struct {
	link
	n float64
	// reveal is p, wild is δ, and threshold is α.
	reveal, wild, threshold float64
	// reach bounds the likely progress.
	reach, variance float64
}

func (c hiddenChain) Build(env *sdk.Env) (*sdk.Instance, error) {
	switch {
	case c.HessianSmoothness != nil && c.Link != cubic:
		return nil, sdk.Refuse("hessian_smoothness", `hessian_smoothness shapes only the cubic link: add link = "cubic"`)
	case c.Sharpness != nil && c.Link != arctan:
		return nil, sdk.Refuse("sharpness", `sharpness shapes only the arctan link: add link = "arctan"`)
	case c.Threshold != nil && c.Rotation == nil:
		return nil, sdk.Refuse("threshold", "without a rotation, a coordinate that is not reached is exactly zero: drop threshold, or add a rotation block")
	}
	g := env.Graph()
	h := c.hardest(g)
	length, err := c.length(h.n)
	if err != nil {
		return nil, err
	}
	f, err := c.frame(env, length)
	if err != nil {
		return nil, err
	}
	oracle := &hidingOracle{newUniformChain(f, h.link), h.reveal, h.wild, h.threshold, c.Link == arctan}
	built := oracle.inClass(oracle, c.Smoothness, c.Radius, atLeast(c.Noise, math.Sqrt(h.variance)), h.threshold)
	if built.Unrepeatable = h.reveal < 1; c.Link == cubic {
		built.Constants[sdk.HessianSmoothness] = num.Or(c.HessianSmoothness, 1)
	}
	if oracle.exact() {
		built.Constants[sdk.SampleSmoothness] = c.Smoothness
	}
	built.parameters = fmt.Sprintf("N = %d, p = %.7g, s = %.7g, ℓ2 = %.7g, α = %.7g, P = %.7g", length, h.reveal, h.scale, h.curvature, h.threshold, h.reach)
	floor := c.floor(g, h)
	floor.Classes = f.stuck()
	built.Floors = []sdk.Bound{floor}
	built.need(h.proved(), "a method may reach coordinate %.0f, which is past the middle of the chain", math.Floor(h.reach))
	built.need(!f.rotated() || floor.Sense == sdk.Surely || h.threshold >= roundingError*c.Radius,
		"the threshold is within the rotation's rounding error, so nothing is hidden")
	return built.from(env)
}

func (h hiding) proved() bool { return math.Floor(h.reach) <= h.n/2 }

// floor is a share of F(0) − F* = Nκ. A point whose progress is at most N/2 leaves a half of that.
func (c hiddenChain) floor(g sdk.Graph, h hiding) sdk.Bound {
	share, probability, source := 1.0/4, 0.5, "Theorem 11"
	switch c.Link {
	case cubic:
		share, source = 1.0/3, "Theorem 22"
	case arctan:
		if share, source = 1.0/2, "eqs. 106–111"; c.Rotation == nil {
			probability = 0.75
		}
	}
	floor := sdk.Bound{Value: share * h.n * h.worth(), Metric: gapMetric, Source: "Woodworth 2021, " + source}
	return beyondReach(floor, g, math.Floor(h.n/2)+1, probability)
}

// hardest tries a flatter cubic link too, whose smaller slope lets it hide more (Appendix D.1).
func (c hiddenChain) hardest(g sdk.Graph) hiding {
	h := c.derive(g)
	lowered := math.Sqrt(c.Noise * num.Or(c.HessianSmoothness, 1) * math.Sqrt(logMachines(g)/float64(g.LocalSteps)))
	if c.Link != cubic || c.Length != nil || lowered == 0 || lowered >= c.Smoothness {
		return h
	}
	c.Smoothness = lowered
	if flatter := c.derive(g); c.floor(g, flatter).Value > c.floor(g, h).Value {
		return flatter
	}
	return h
}

// derive takes the shortest chain that is twice as long as its reach.
func (c hiddenChain) derive(g sdk.Graph) hiding {
	if c.Length != nil {
		return c.ofLength(g, float64(*c.Length))
	}
	half := 1 + sort.Search(maxLength, func(i int) bool { return float64(i+1) >= c.ofLength(g, float64(2*i+2)).reach })
	return c.ofLength(g, float64(2*half))
}

func (c hiddenChain) ofLength(g sdk.Graph, n float64) hiding {
	h := hiding{link: c.link(c.Radius / (n * math.Sqrt(n))), n: n}
	// Hiding adds a variance of at most hidden·(1 − p)/p, and may spend the allowance.
	hidden, allowance, free := num.Square(h.steepest), num.Square(c.Noise), 0.0
	switch {
	case c.Rotation != nil:
		hidden, allowance = 6*hidden, allowance/2
	case c.Link == arctan:
		hidden, free = 2*hidden, 1 // the first coordinate is never hidden
	}
	if h.reveal = leastReveal(hidden, allowance); c.Length == nil && c.Link != arctan {
		h.reveal = c.theoremReveal(g)
	}
	h.reveal = num.Or(c.Reveal, h.reveal)
	h.reach, h.variance = reach(g, h.reveal)+free, hidden*(1-h.reveal)/h.reveal
	if c.Rotation != nil {
		h.wild = 1 / (16 * queries(g))
		ignored, most := n*num.Square(h.curvature)*(160/h.reveal+32/h.wild), c.Radius/(8*math.Sqrt(n))
		if c.Link == cubic {
			most = h.scale / n
		}
		h.threshold = num.Or(c.Threshold, min(math.Sqrt(allowance/ignored), most))
		h.variance = math.FMA(ignored, num.Square(h.threshold), h.variance)
	}
	return h
}

func (c hiddenChain) theoremReveal(g sdk.Graph) float64 {
	ratio := 3 * num.Square(c.Smoothness*c.Radius/c.Noise) / (depth(g) * num.Square(depth(g)))
	if c.Link == huber {
		return min(1, math.Sqrt(math.Sqrt(ratio/32)))
	}
	return min(1, max(math.Sqrt(math.Sqrt(ratio/4)), 12*num.Square(num.Square(c.Smoothness)/(c.Noise*num.Or(c.HessianSmoothness, 1)))))
}

func (c hiddenChain) link(scale float64) link {
	curvature := c.Smoothness / 4
	switch {
	case c.Link == huber:
		return huberLink(curvature, scale)
	case c.Link == cubic:
		return cubicLink(curvature, scale, 16*curvature/num.Or(c.HessianSmoothness, 1))
	case c.Sharpness != nil:
		return arctanLink(curvature, scale, math.Sqrt(curvature)**c.Sharpness)
	}
	return arctanLink(curvature, scale, 1/scale)
}
