// Package quadratic has quadratic objectives with additive noise.
package quadratic

import (
	"embed"
	"io/fs"
	"math"
	"slices"

	"github.com/optsweep/optsweep/sdk"
)

//go:embed quadratic.go explicit.go
var docs embed.FS

// Plugin is the quadratic problems.
var Plugin = sdk.Plugin{Name: "quadratic", Docs: []fs.FS{docs}, Definitions: []*sdk.Definition{Quadratic, Explicit}}

// Quadratic is a diagonal quadratic with noise on its gradient, whose clients may differ.
//
//	F(x)   = ½·Σ_i eigenvalues[i]·(x_i − minimizer[i])²
//	F_m(x) = (1 + hessian_spread·a_m)·F(x) + heterogeneity·(a_m/rms a)·Σ_i (x_i − minimizer[i])/√d
//	g(x)   = ∇F_m(x) + N(0, (noise²/d)·I)
//
// The clients' a_m are evenly spaced from −1 to 1. So F is their mean, and ζ* is heterogeneity,
// whatever their number.
var Quadratic = sdk.DefineProblem("quadratic", quadratic{})

type quadratic struct {
	Eigenvalues   []float64 `param:"eigenvalues" min:"0" doc:"The diagonal of the Hessian."`
	Minimizer     []float64 `param:"minimizer" optional:"true" doc:"Where F is least; ones by default, since runs start at zero."`
	Noise         noise
	Heterogeneity float64 `param:"heterogeneity" default:"0" min:"0" doc:"ζ*: the root mean square of the clients' gradient norms at the minimizer."`
	Spread        float64 `param:"hessian_spread" default:"0" min:"0" max:"1" doc:"The clients' Hessians range from 1 − this to 1 + this times that of F."`

	clients int
}

func (q quadratic) Build(env *sdk.Env) (*sdk.Instance, error) {
	d := len(q.Eigenvalues)
	if q.Minimizer == nil {
		q.Minimizer = slices.Repeat([]float64{1}, d)
	}
	switch {
	case d == 0:
		return nil, sdk.Refuse("eigenvalues", "the list is empty: give an eigenvalue for each dimension")
	case len(q.Minimizer) != d:
		return nil, sdk.Refuse("minimizer", "minimizer has %d numbers and eigenvalues has %d: give as many of each", len(q.Minimizer), d)
	}
	in := &sdk.Instance{Facts: sdk.Facts{Dimension: d, Constants: curvature(q.Eigenvalues), Heterogeneous: q.Heterogeneity > 0 || q.Spread > 0}}
	if in.Heterogeneous {
		if q.clients = env.Graph().Clients; q.clients < 2 {
			return nil, sdk.Refuse("", "one client cannot differ from the mean: give the graph more machines, or remove heterogeneity and hessian_spread")
		}
	}
	in.Oracle = &bowl{sdk.NewDiagonal(q.Minimizer, q.Eigenvalues, q.Eigenvalues, nil), q}
	c := in.Constants
	q.Noise.declare(c)
	c[sdk.Optimum], c[sdk.Heterogeneity] = 0, q.Heterogeneity
	c[sdk.MachineSmoothness] = (1 + q.Spread) * c[sdk.Smoothness]
	c[sdk.SampleSmoothness] = c[sdk.MachineSmoothness]
	if q.Spread == 0 {
		c[sdk.HeterogeneityBound] = q.Heterogeneity
	}
	if c[sdk.StrongConvexity] > 0 {
		in.Minimizer = q.Minimizer
		return in, nil
	}
	start, err := env.Start(d)
	if err == nil {
		c[sdk.Radius] = q.distanceToMinimizers(start)
	}
	return in, err
}

// curvature returns the constants that follow from the eigenvalues of F's Hessian.
func curvature(eigenvalues []float64) sdk.Constants {
	c := sdk.Constants{sdk.Smoothness: slices.Max(eigenvalues), sdk.StrongConvexity: slices.Min(eigenvalues), sdk.HessianSmoothness: 0}
	if positive := slices.DeleteFunc(slices.Clone(eigenvalues), func(v float64) bool { return v == 0 }); len(positive) > 0 {
		c[sdk.QuadraticGrowth] = slices.Min(positive)
	}
	return c
}

// distanceToMinimizers leaves out the directions in which F is flat. A nil start is zero.
func (q quadratic) distanceToMinimizers(start []float64) float64 {
	offset := slices.Clone(q.Minimizer)
	if start != nil {
		sdk.Axpy(offset, -1, start)
	}
	for i, eigenvalue := range q.Eigenvalues {
		if eigenvalue == 0 {
			offset[i] = 0
		}
	}
	return math.Sqrt(sdk.Dot(offset, offset))
}

// A bowl is the oracle of a quadratic.
type bowl struct {
	*sdk.Diagonal
	quadratic
}

func (b *bowl) Gradient(query *sdk.Query) sdk.Vec {
	g := b.ExactGradient(&query.Points)
	if b.clients > 0 {
		n := float64(b.clients)
		a := query.PerClient(func(client int) float64 { return float64(2*client+1-b.clients) / (n - 1) })
		rms := math.Sqrt((n + 1) / (3 * (n - 1)))
		tilt := b.Heterogeneity / (rms * math.Sqrt(float64(len(b.Eigenvalues))))
		g.Set(g.Times(sdk.Const(1).Add(a.By(b.Spread))), query.Ones().Times(a.By(tilt)))
	}
	b.Noise.add(g, query)
	return g
}
