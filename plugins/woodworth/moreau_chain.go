package woodworth

import (
	"fmt"
	"math"
	"slices"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// MoreauChain is a smoothed maximum, which exact gradients cannot minimize within the graph's depth.
//
//	G(y) = max{ℓ·max_i(⟨U_i, y⟩ − c_i), ℓτ0, (H/2)(‖y‖² − B²) + ℓτ0}
//	F(x) = min_y G(y) + (H/2)·‖x − y‖²
//	ℓ = HB/(8d^1.5),   c_i = (i − 1)·B/(2d^1.5),   τ0 = −B/√d,   d = depth + 1
//
// A zero-respecting method ends with a gap of at least HB²/(16d²). Under a rotation of dimension
// depth + 7200d³·ln(8n²), for n queries, every algorithm has a gap of at least HB²/(128·depth²) in
// the mean over rotations.
//
// Source: Woodworth (2021), Lemma 1 and Theorem 1.
var MoreauChain = sdk.DefineProblem("moreau_chain", moreauChain{}).Metric(progressMetric, progressDoc)

type moreauChain struct {
	Smoothness float64 `param:"smoothness" default:"1" above:"0" doc:"H."`
	Radius     float64 `param:"radius" default:"1" above:"0" doc:"B ≥ ‖x*‖."`
	placement
}

func (c moreauChain) Build(env *sdk.Env) (*sdk.Instance, error) {
	g := env.Graph()
	length, err := c.length(depth(g) + 1)
	if err != nil {
		return nil, err
	}
	f, err := c.frame(env, length)
	if err != nil {
		return nil, err
	}
	d := float64(length)
	unit := c.Radius / (d * math.Sqrt(d))
	e := envelope{frame: f, smoothness: c.Smoothness, radius: c.Radius, slope: c.Smoothness * unit / 8, stagger: unit / 2, bottom: -c.Radius / math.Sqrt(d)}

	constants := homogeneous(c.Smoothness, 0)
	constants[sdk.StrongConvexity], constants[sdk.SampleSmoothness] = 0, c.Smoothness
	constants[sdk.Radius], constants[sdk.Optimum] = c.Radius, e.slope*e.bottom
	built := f.construction(sdk.Plain(e), constants, unit/12, c.Radius)
	built.GradientCost *= 20
	built.nearest = f.point(func(float64) float64 { return e.bottom })
	built.parameters = fmt.Sprintf("d = %d, ℓ = %.7g, α = %.7g", length, e.slope, unit/12)
	size := c.Smoothness * num.Square(c.Radius)
	built.Floors = []sdk.Bound{{Value: size / (16 * d * d), Metric: gapMetric, Sense: sdk.Surely, Source: "Woodworth 2021, Lemma 1", Classes: f.stuck()}}
	if d == depth(g)+1 && float64(f.dimension) >= math.FMA(7200*d*d*d, sdk.Log(8*num.Square(queries(g))), depth(g)) {
		built.Floors = append(built.Floors, sdk.Bound{
			Value: size / (128 * num.Square(depth(g))), Metric: gapMetric, Sense: sdk.InExpectation, Source: "Woodworth 2021, Theorem 1",
		})
	}
	built.need(d > depth(g), "the graph's depth, %g, reaches the end of the chain", depth(g))
	return built.from(env)
}

// An envelope is F. Its slope is ℓ, its stagger c_2 and its bottom τ0.
type envelope struct {
	frame
	smoothness, radius, slope, stagger, bottom float64
}

// A prox is the y that attains F(x), for the multiplier ν of G's quadratic piece.
type prox struct {
	envelope
	// u is Uᵀx, and outside is the squared norm of the rest of x.
	u       []float64
	outside float64
	// v is Uᵀy, and level is τ, to which the linear pieces are cut.
	v         []float64
	nu, level float64
}

// try sets the multiplier, and returns by how much the quadratic piece is then above the others. That
// falls as ν grows.
func (p *prox) try(nu float64) float64 {
	for i, u := range p.u {
		p.v[i] = math.FMA(-p.stagger, float64(i), u/(1+nu))
	}
	slices.Sort(p.v)
	p.nu, p.level = nu, p.bottom
	sum := -(1 - nu) * p.slope / ((1 + nu) * p.smoothness)
	for k := 1; k <= len(p.v); k++ {
		sum += p.v[len(p.v)-k]
		p.level = max(p.level, sum/float64(k))
	}
	for i, u := range p.u {
		p.v[i] = min(u/(1+nu), math.FMA(p.stagger, float64(i), p.level))
	}
	return math.FMA(p.smoothness/2, sdk.Dot(p.v, p.v)+p.outside/num.Square(1+nu)-num.Square(p.radius), p.slope*(p.bottom-p.level))
}

// solve sets g to ∇F(x) = H·(x − y), and returns G(y).
func (e envelope) solve(g, x []float64) float64 {
	p := prox{envelope: e, u: e.project(x), v: make([]float64, e.length)}
	if e.rotated() {
		p.outside = max(0, sdk.Dot(x, x)-sdk.Dot(p.u, p.u))
	}
	excess := p.try(0)
	if excess > 0 {
		if excess = p.try(1); excess < 0 {
			for nu, step := 0.5, 0.25; step > 0x1p-56; step /= 2 {
				excess = p.try(nu)
				nu += math.Copysign(step, excess)
			}
		}
	}
	for i, u := range p.u {
		p.v[i] = u/(1+p.nu) - p.v[i]
	}
	sdk.Axpy(e.lift(g, e.smoothness, p.v), e.smoothness*p.nu/(1+p.nu), x)
	return math.FMA(e.slope, p.level, max(0, excess))
}

func (e envelope) Gradient(g, x []float64) { e.solve(g, x) }

func (e envelope) Loss(x []float64) float64 {
	g := make([]float64, len(x))
	value := e.solve(g, x)
	return value + sdk.Dot(g, g)/(2*e.smoothness)
}
