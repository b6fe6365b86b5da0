package drorishamir

import (
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// Interpolant is an L-smooth function with given values and gradients at given points.
//
//	p_i = x_i − g_i/L,   c_i = f_i − ‖g_i‖²/(2L),   p = Σ α_i·p_i
//	W(y) = min over the simplex of (L/2)·‖y − p‖² + Σ α_i·c_i + k·(L/4)·(Σ α_i·‖p_i‖² − ‖p‖²)
//
// k is 0 for a convex function and 1 otherwise. The minimum is the least c_i. The data are refused
// unless some such function fits them, which is so exactly if for all i and j
//
//	f_i − f_j − ⟨g_j, x_i − x_j⟩ − ‖g_i − g_j‖²/(2L) + k·(L/4)·‖x_i − x_j − (g_i − g_j)/L‖² ≥ 0
//
// Runs start at the first point. Each gradient solves a quadratic program.
//
// Source: Drori & Shamir (2020), Theorems 5 to 7.
var Interpolant = sdk.DefineProblem("interpolant", interpolant{})

type interpolant struct {
	Points     [][]float64 `param:"points" doc:"The points x_i, each a list of coordinates; at most 2,000."`
	Gradients  [][]float64 `param:"gradients" doc:"The gradient g_i at each point."`
	Values     []float64   `param:"values" doc:"The value f_i at each point."`
	Smoothness float64     `param:"smoothness" default:"1" above:"0" doc:"L."`
	Convex     *bool       `param:"convex" doc:"Whether the function is convex; by default it is if the data allow."`
	Noise      float64     `param:"noise" default:"0" min:"0" doc:"σ: gradients get Gaussian noise of total variance σ²."`
}

const maxPoints = 2000

func (d interpolant) Build(env *sdk.Env) (*sdk.Instance, error) {
	if err := d.checkShapes(); err != nil {
		return nil, err
	}
	e := envelope{smoothness: d.Smoothness}
	err := d.checkFit(0)
	if convex := num.Or(d.Convex, err == nil); !convex {
		e.concavity, err = 1, d.checkFit(1)
	}
	if err != nil {
		return nil, err
	}
	vertices, deepest := make([]vertex, len(d.Points)), 0
	for i, x := range d.Points {
		if vertices[i] = e.vertex(x, d.Gradients[i], d.Values[i]); vertices[i].least < vertices[deepest].least {
			deepest = i
		}
	}
	e.lowest = func(direction []float64) vertex {
		best, least := vertices[0], math.Inf(1)
		for _, v := range vertices {
			if height := v.along(direction); height < least {
				best, least = v, height
			}
		}
		return best
	}

	dimension := len(d.Points[0])
	start, err := env.Start(dimension)
	if start == nil {
		start = d.Points[0]
	}
	constants := sdk.Constants{
		sdk.Smoothness: d.Smoothness, sdk.Optimum: vertices[deepest].least, sdk.Radius: math.Sqrt(distanceSq(start, vertices[deepest].p)),
	}
	cost := 1000 + 10*float64(dimension*len(vertices))
	return &sdk.Instance{
		Facts:  sdk.Facts{Dimension: dimension, Nonconvex: e.concavity > 0, Constants: oneObjective(d.Noise, constants)},
		Oracle: gaussian{sdk.Plain(e), d.Noise}, Start: start, GradientCost: cost, MeasureCost: cost,
	}, err
}

func (d interpolant) checkShapes() error {
	switch n := len(d.Points); {
	case n == 0 || len(d.Points[0]) == 0:
		return sdk.Refuse("points", "give at least one point, with at least one coordinate")
	case n > maxPoints:
		return sdk.Refuse("points", "there are %d points, and the limit is %d", n, maxPoints)
	case len(d.Gradients) != n:
		return sdk.Refuse("gradients", "there are %d gradients for %d points: give one for each", len(d.Gradients), n)
	case len(d.Values) != n:
		return sdk.Refuse("values", "there are %d values for %d points: give one for each", len(d.Values), n)
	}
	for i, x := range d.Points {
		if len(x) != len(d.Points[0]) {
			return sdk.Refuse("points", "point %d has %d coordinates, and the first has %d", i+1, len(x), len(d.Points[0]))
		}
		if len(d.Gradients[i]) != len(x) {
			return sdk.Refuse("gradients", "gradient %d has %d coordinates, and its point has %d", i+1, len(d.Gradients[i]), len(x))
		}
	}
	return nil
}

// checkFit tests the conditions of Theorem 5 (k = 0) or Theorem 6 (k = 1), and names the pair that is furthest off.
func (d interpolant) checkFit(k float64) error {
	L, worst, first, second := d.Smoothness, 0.0, 0, 0
	for i, x := range d.Points {
		for j, y := range d.Points {
			move, turn := plus(x, -1, y), plus(d.Gradients[i], -1, d.Gradients[j])
			rest := plus(move, -1/L, turn)
			var sum, size float64
			for _, term := range []float64{
				d.Values[i], -d.Values[j], -sdk.Dot(d.Gradients[j], move), -sdk.Dot(turn, turn) / (2 * L), k * L / 4 * sdk.Dot(rest, rest),
			} {
				sum, size = sum+term, size+math.Abs(term)
			}
			// A worst case meets the conditions with equality, and its digits are rounded.
			if !(sum >= -1e-9*size) && !(sum >= worst) {
				worst, first, second = sum, i+1, j+1
			}
		}
	}
	switch {
	case first == 0:
		return nil
	case k == 0:
		return sdk.Refuse("convex", "no convex %g-smooth function fits points %d and %d, whose condition is %.7g and not at least 0: raise smoothness, or leave convex out", L, first, second, worst)
	}
	return sdk.Refuse("smoothness", "no %g-smooth function fits points %d and %d, whose condition is %.7g and not at least 0: raise smoothness", L, first, second, worst)
}
