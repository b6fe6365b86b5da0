// Package drorishamir has the hard instances of Drori & Shamir (2020), The Complexity of Finding
// Stationary Points with Stochastic Gradient Descent. Its comments follow the paper: the iterates are
// x_1, ..., x_T, so there are T − 1 steps, and x[1] is the first coordinate.
package drorishamir

import (
	"embed"
	"io/fs"
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

//go:embed plateau.go constant_gradient.go constant_gradient_hessian.go flat_quadratic.go round_quadratic.go interpolant.go
var docs embed.FS

// Plugin is the hard instances of the paper.
var Plugin = sdk.Plugin{Name: "drorishamir", Docs: []fs.FS{docs}, Definitions: []*sdk.Definition{
	Plateau, ConstantGradient, ConstantGradientHessian, FlatQuadratic, RoundQuadratic, Interpolant,
}}

const leastIterateMetric = "min_iterate_grad_norm_sq"

// steps returns T − 1: the queries that one machine can make.
func steps(env *sdk.Env, limit int) (int, error) {
	g := env.Graph()
	if n := float64(g.LocalSteps) * float64(g.Rounds); n > float64(limit) {
		return 0, sdk.Refuse("", "this problem is built step by step, for at most %d steps, and the graph has %.0f", limit, n)
	}
	return g.LocalSteps * g.Rounds, nil
}

// oneObjective returns the constants of machines that share an objective, and adds the given ones.
// Noise is additive throughout the paper, so a sample is as smooth as the function.
func oneObjective(noise float64, constants sdk.Constants) sdk.Constants {
	constants[sdk.Noise], constants[sdk.NoiseBound] = noise, noise
	constants[sdk.Heterogeneity], constants[sdk.HeterogeneityBound] = 0, 0
	if smoothness, known := constants[sdk.Smoothness]; known {
		constants[sdk.MachineSmoothness], constants[sdk.SampleSmoothness] = smoothness, smoothness
	}
	return constants
}

// outside is the note on a method that a theorem does not cover.
func outside(source, reason string) sdk.Note {
	return sdk.Note{Name: "outside_class", Text: source + " does not cover this method: " + reason}
}

// outputFloors says that the gradient at the output surely has the given norm or more.
func outputFloors(norm float64, source string) []sdk.Bound {
	return []sdk.Bound{
		{Value: num.Square(norm), Metric: "grad_norm_sq", Sense: sdk.Surely, Source: source},
		{Value: norm, Metric: "grad_norm", Sense: sdk.Surely, Source: source},
	}
}

// gaussian answers with the exact gradient plus N(0, σ²I/d).
type gaussian struct {
	sdk.Oracle
	noise float64
}

func (o gaussian) Gradient(q *sdk.Query) sdk.Vec {
	g := o.ExactGradient(&q.Points)
	if o.noise > 0 {
		g.Add(q.Normal().By(o.noise / math.Sqrt(float64(g.Dimension()))))
	}
	return g
}

// onAxis returns length·e_1.
func onAxis(dimension int, length float64) []float64 {
	x := make([]float64, dimension)
	x[0] = length
	return x
}

// cube rounds its product, so that no CPU fuses it with a sum.
func cube(x float64) float64 { return float64(x * x * x) }
