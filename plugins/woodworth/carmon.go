package woodworth

import (
	"fmt"
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// The chain of Carmon et al. (2017), with u_0 = 1:
//
//	F_T(u) = Σ_{i=1..T} Ψ(−u_{i−1})·Φ(−u_i) − Ψ(u_{i−1})·Φ(u_i)

// gate is Ψ, which is 0 up to ½ and then rises towards e.
func gate(y float64) float64 {
	if y <= 0.5 {
		return 0
	}
	return sdk.Exp(1 - 1/num.Square(math.FMA(2, y, -1)))
}

// ramp is Φ, the integral of e^((1 − y²)/2).
func ramp(y float64) float64 { return rampHeight / 2 * sdk.Erfc(-y/math.Sqrt2) }

const rampHeight = math.Sqrt2 * math.SqrtPi * math.SqrtE

func carmonValue(u []float64) (value float64) {
	before := 1.0
	for _, y := range u {
		if sign := math.Copysign(1, before); !(math.Abs(before) <= 0.5) {
			value = math.FMA(-sign*gate(sign*before), ramp(sign*y), value)
		}
		before = y
	}
	return value
}

// carmonGradient returns the first n coordinates of ∇F_T(u), and zeros after them.
func carmonGradient(u []float64, n int) []float64 {
	g, open := make([]float64, len(u)), 1.0
	for i, y := range u[:n] {
		if open != 0 {
			g[i] = -open * sdk.Exp((1-num.Square(y))/2)
		}
		if open = gate(math.Abs(y)); open != 0 && i+1 < len(u) {
			width := math.FMA(2, math.Abs(y), -1)
			g[i] = math.FMA(-4*open/(width*width*width), ramp(math.Copysign(1, y)*u[i+1]), g[i])
		}
	}
	return g
}

// A wrapped chain is scaled, rotated and softly projected onto a ball, so that no query can be large:
//
//	F(x) = (γ/s²)·F_T(s·Uᵀρ) + (γ/10)·‖x‖²,   ρ = x/√(1 + ‖x‖²/b²),   b = 240·√T/s
type wrapped struct {
	frame
	// gamma is γ, scale is s, and reveal is p.
	gamma, scale, reveal float64
	// quiet is the answer of F_T's oracle that reveals nothing. It may write to u.
	quiet func(u []float64) []float64
}

// inner returns F_T's argument, the factor h = ‖ρ‖/‖x‖, and b².
func (w wrapped) inner(x []float64) (u []float64, shrink, ballSq float64) {
	ballSq = num.Square(240/w.scale) * float64(w.length)
	u, shrink = w.project(x), 1/math.Sqrt(1+sdk.Dot(x, x)/ballSq)
	for i := range u {
		u[i] *= w.scale * shrink
	}
	return u, shrink, ballSq
}

func (w wrapped) Loss(x []float64) float64 {
	u, _, _ := w.inner(x)
	return w.gamma * (carmonValue(u)/num.Square(w.scale) + sdk.Dot(x, x)/10)
}

// pullBack sets g to the gradient of F, given what stands for that of F_T.
func (w wrapped) pullBack(g, x []float64, gradient func(u []float64) []float64) {
	if !w.rotated() { // the gradient ends one coordinate after x does
		n := len(x)
		for n > 1 && x[n-1] == 0 && x[n-2] == 0 {
			n--
		}
		g, x = g[:n], x[:n]
	}
	u, shrink, ballSq := w.inner(x)
	w.lift(g, w.gamma/w.scale*shrink, gradient(u))
	sdk.Axpy(g, w.gamma/5-num.Square(shrink)*sdk.Dot(x, g)/ballSq, x)
}

func (w wrapped) Gradient(g, x []float64) {
	w.pullBack(g, x, func(u []float64) []float64 { return carmonGradient(u, len(u)) })
}

func (w wrapped) SampleGradient(g, x []float64, z *sdk.Draw) {
	if z.Float64() >= w.reveal {
		w.pullBack(g, x, w.quiet)
		return
	}
	w.pullBack(g, x, w.revealing)
}

// revealing is ∇F_T/p − ((1 − p)/p)·quiet, which makes up for the quiet answers.
func (w wrapped) revealing(u []float64) []float64 {
	exact := carmonGradient(u, len(u))
	g := w.quiet(u)
	for i := range g {
		g[i] += (exact[i] - g[i]) / w.reveal
	}
	return g
}

// nonconvex has the attributes that both Carmon chains take.
type nonconvex struct {
	InitialGap float64  `param:"initial_gap" default:"1" above:"0" doc:"Δ ≥ F(0) − inf F."`
	Noise      float64  `param:"noise" default:"1" min:"0" doc:"σ: the oracle's variance is at most σ²."`
	Reveal     *float64 `param:"reveal_probability" above:"0" max:"1" doc:"p; by default as the proof takes it."`
	placement
}

// A carmonRecipe is what sets the two Carmon chains apart.
type carmonRecipe struct {
	smoothness, gamma, reveal float64
	quiet                     func(u []float64) []float64
	// The quiet answer ignores coordinates up to the threshold, and differs from ∇F_T by a squared
	// norm of at most hidden.
	threshold, hidden float64
	theorem           string
}

func (c nonconvex) construction(env *sdk.Env, length int, r carmonRecipe) (*construction, error) {
	g, t := env.Graph(), float64(length)
	f, err := c.frame(env, length)
	if err != nil {
		return nil, err
	}
	w := wrapped{frame: f, gamma: r.gamma, scale: math.Sqrt(12 * r.gamma * t / c.InitialGap), reveal: r.reveal, quiet: r.quiet}
	noise := w.gamma / w.scale * math.Sqrt(r.hidden*(1-w.reveal)/w.reveal)
	built := f.construction(sdk.Plain(w), homogeneous(r.smoothness, atLeast(c.Noise, noise)), r.threshold/w.scale, 0)
	built.Nonconvex, built.Constants[sdk.InitialGap], built.GradientCost = true, c.InitialGap, 10*built.GradientCost
	if w.reveal == 1 {
		built.Constants[sdk.SampleSmoothness] = r.smoothness
	}
	built.parameters = fmt.Sprintf("T = %d, p = %.7g, γ = %.7g, s = %.7g", length, w.reveal, w.gamma, w.scale)
	built.Floors = []sdk.Bound{beyondReach(
		sdk.Bound{Value: w.gamma / (2 * w.scale), Metric: "grad_norm", Source: "Woodworth 2021, " + r.theorem, Classes: f.stuck()}, g, t, 5.0/8)}
	built.need(t > reach(g, w.reveal), "a method may reach coordinate %.0f, and the chain has %d", math.Floor(reach(g, w.reveal)), length)

	start, err := movedStart(env, f.dimension)
	if start != nil {
		built.need(false, "the proof starts at zero")
		lowest := -w.gamma / num.Square(w.scale) * rampHeight * math.FMA(math.E, t-1, 1)
		built.Constants[sdk.InitialGap] = atLeast(c.InitialGap, float64(w.Loss(start))-float64(lowest))
	}
	return built, err
}
