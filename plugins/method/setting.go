package method

import (
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// A Setting is a plan, with what the method's placement makes of the graph.
type Setting struct {
	*sdk.Plan
	// Steps is T, the number of updates in a row.
	Steps int
	// An update takes Queries gradients on each of Machines machines.
	Machines, Queries int
	// Local is set if each machine updates a copy of its own, and the copies are averaged once a round.
	Local bool

	prescribing bool
}

// Declare tells the plan how much work the placement does.
func (s Setting) Declare() {
	s.Updates(s.Steps)
	if s.Calls(float64(s.Steps) * float64(s.Machines) * float64(s.Queries)); s.Machines == 1 {
		s.OneMachine()
	}
}

// Prescribing returns the setting in which an unknown constant refuses the spec, by its name.
func (s Setting) Prescribing() Setting {
	s.prescribing = true
	return s
}

// Constant returns one of the problem's constants. If that is unknown it returns NaN, and no bound
// that is made from it is declared.
func (s Setting) Constant(c sdk.Constant) float64 {
	if s.Knows(c) {
		return s.Problem.Constants[c]
	}
	if s.prescribing {
		s.Need(c)
	}
	return math.NaN()
}

// Knows reports whether the problem knows the constant.
func (s Setting) Knows(c sdk.Constant) bool {
	_, known := s.Problem.Constants[c]
	return known
}

// StrongConvexity returns λ, or 0 if it is unknown.
func (s Setting) StrongConvexity() float64 { return s.Problem.Constants[sdk.StrongConvexity] }

// Growth returns the constant of the growth condition, which strong convexity implies, or 0.
func (s Setting) Growth() float64 {
	return max(s.StrongConvexity(), s.Problem.Constants[sdk.QuadraticGrowth])
}

// Radius returns B, from B² ≤ 2Δ/λ if need be.
func (s Setting) Radius() float64 {
	if !s.Knows(sdk.Radius) && s.Knows(sdk.InitialGap) && s.Growth() > 0 {
		return math.Sqrt(2 * s.Constant(sdk.InitialGap) / s.Growth())
	}
	return s.Constant(sdk.Radius)
}

// Gap returns Δ, from Δ ≤ HB²/2 if need be.
func (s Setting) Gap() float64 {
	if !s.Knows(sdk.InitialGap) && s.Knows(sdk.Radius) && s.Knows(sdk.Smoothness) {
		return s.Constant(sdk.Smoothness) * num.Square(s.Constant(sdk.Radius)) / 2
	}
	return s.Constant(sdk.InitialGap)
}

// Heterogeneous reports whether there are clients with different objectives.
func (s Setting) Heterogeneous() bool { return s.Problem.Heterogeneous && s.Graph.Clients > 1 }

// partial reports whether an update misses some of the objectives, drawn at random.
func (s Setting) partial() bool {
	return s.Heterogeneous() && s.Graph.Sampled && (s.Graph.Replacement || s.Machines < s.Graph.Clients)
}

// Variance bounds, at every point, the variance of the mean of an update's gradients.
func (s Setting) Variance() float64 {
	m, n := float64(s.Machines), float64(s.Graph.Clients)
	variance := num.Square(s.Constant(sdk.NoiseBound)) / (m * float64(s.Queries))
	switch {
	case !s.partial():
		return variance
	case s.Graph.Replacement:
		return variance + num.Square(s.Constant(sdk.HeterogeneityBound))/m
	}
	return variance + num.Square(s.Constant(sdk.HeterogeneityBound))*(n-m)/(m*(n-1))
}

// Sequential reports whether the theorems of a linear method on one machine hold here: the updates
// must see unbiased gradients of F. Local copies do that on a quadratic (Woodworth 2021, Theorem 5).
func (s Setting) Sequential() bool {
	switch {
	case s.Local && s.Machines > 1 && s.Graph.LocalSteps > 1:
		curvature, known := s.Problem.Constants[sdk.HessianSmoothness]
		return known && curvature == 0 && !s.Heterogeneous()
	case s.partial():
		return s.Steps <= s.Graph.Rounds // each update has clients of its own
	}
	return !s.Heterogeneous() || s.Machines == s.Graph.Clients
}

// Promise declares an upper bound on a metric, which is sure if nothing is random.
func (s Setting) Promise(metric string, bound float64, source string) {
	sense := sdk.InExpectation
	if s.Variance() == 0 {
		sense = sdk.Surely
	}
	s.Guarantee(sdk.Bound{Value: bound, Metric: metric, Sense: sense, Source: source})
}

// BelongsToSpan declares a method that only ever adds multiples of gradients.
func BelongsToSpan(p *sdk.Plan) { p.Belongs(sdk.SpanMethod, sdk.ZeroRespecting) }

// Exact reports whether one query on each machine is known to give ∇F itself.
func Exact(g sdk.Graph, problem sdk.Facts) bool {
	noise, known := problem.Constants[sdk.NoiseBound]
	return known && noise == 0 && !g.Sampled
}

// ClientsSeen returns the most clients that work in a run, and so keep a state.
func ClientsSeen(g sdk.Graph) float64 {
	return min(float64(g.Clients), float64(g.Machines)*float64(g.Rounds))
}

// RequireConvex refuses to prescribe a step size from a theorem for convex problems on any other.
func (s Setting) RequireConvex() error {
	if s.Problem.Nonconvex {
		return sdk.Refuse("step_size", "this method's theorem is for convex problems, so it has no step size for this one: give step_size")
	}
	return nil
}

// Least returns the least of some step sizes, leaving out any that is 0/0.
func Least(steps ...float64) float64 {
	least := math.Inf(1)
	for _, step := range steps {
		if step < least {
			least = step
		}
	}
	return least
}

// sum adds terms that are already rounded, so that no CPU fuses a product into the addition.
func sum(terms ...float64) (total float64) {
	for _, term := range terms {
		total += term
	}
	return total
}

func cubeRoot(x float64) float64 { return sdk.Pow(x, 1.0/3) }
