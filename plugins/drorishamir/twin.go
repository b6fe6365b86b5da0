package drorishamir

import (
	"math"
	"slices"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// A twin is the function of Lemma 1: the interpolant through every point that a walk can visit or
// return, with the gradient G·e_1 at each. It has a minimum, and a method that walks cannot tell it
// from the bumps. Those points are exponentially many, but only T + 1 up to their signs.
type twin struct {
	*walk
	smoothness float64
	// values has f(x_1), ..., f(x_T), and then the value β at the output.
	values []float64
}

func newTwin(w *walk, f bumps) twin {
	L, values := f.steepness, f.values(w)
	// β = min_t f(x_t) + G·(x_out[1] − x_t[1]) + (L/4)·‖x_out − x_t‖², each from the one before.
	var ahead, aside float64
	for _, kept := range w.kept {
		ahead, aside = ahead-float64(w.slope*kept), aside+num.Square(w.noise*kept)
	}
	beta := math.Inf(1)
	for t, value := range values {
		beta = min(beta, value+float64(w.slope*ahead)+float64(L/4*(num.Square(ahead)+aside)))
		if t < len(w.steps) {
			ahead += float64(w.slope * w.steps[t])
			aside += num.Square(w.noise*(math.Abs(w.kept[t])-math.Abs(w.steps[t]))) - num.Square(w.noise*w.kept[t])
		}
	}
	return twin{w, L, append(values, beta)}
}

func (f twin) minimum() float64 { return slices.Min(f.values) - num.Square(f.slope)/(2*f.smoothness) }

// lowest returns the vertex with the least ⟨direction, p⟩ + cost, among all classes and signs.
func (f twin) lowest(e envelope, direction []float64) vertex {
	vertexOf := func(steps []float64, value float64) vertex {
		x := make([]float64, len(direction))
		for t, eta := range steps {
			x[0] -= float64(f.slope * eta)
			x[t+1] = math.Copysign(eta*f.noise, -direction[t+1])
		}
		return e.vertex(x, onAxis(len(x), f.slope), value)
	}
	best := vertexOf(f.kept, f.values[len(f.steps)+1])
	for t := range len(f.steps) + 1 {
		if v := vertexOf(f.steps[:t], f.values[t]); v.along(direction) < best.along(direction) {
			best = v
		}
	}
	return best
}

func (f twin) envelope() envelope {
	e := envelope{smoothness: f.smoothness, concavity: 1}
	e.lowest = func(direction []float64) vertex { return f.lowest(e, direction) }
	return e
}

func (f twin) Loss(x []float64) float64 { return f.envelope().Loss(x) }

// Gradient gives exactly G·e_1 within rounding of that, since steps above 2/L would magnify the error.
func (f twin) Gradient(g, x []float64) {
	f.envelope().Gradient(g, x)
	exact := onAxis(len(g), f.slope)
	scale := math.FMA(f.smoothness, math.Sqrt(sdk.Dot(x, x)), f.slope)
	if slices.EqualFunc(g, exact, func(a, b float64) bool { return near(a, b, scale) }) {
		copy(g, exact)
	}
}
