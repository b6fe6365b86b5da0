package woodworth

import (
	"math"
	"slices"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// The most coordinates of a chain, and the most numbers in its rotation.
const (
	maxLength   = 1 << 22
	maxRotation = 1 << 24
)

// roundingError is what a rotation may leave in the coordinates that were not reached, with room to
// spare, as a share of the chain's size.
const roundingError = 1e-12

// placement has the attributes that every chain takes.
type placement struct {
	Length   *int      `param:"length" min:"1" max:"4194304" doc:"The number of coordinates in the chain; by default what the proof takes for the graph."`
	Rotation *rotation `block:"rotation" doc:"Hides the chain in a random subspace: the objective becomes F(Uᵀx), where U has orthonormal columns."`
}

type rotation struct {
	Dimension *int `param:"dimension" min:"1" doc:"D, the dimension of x; by default the chain's length."`
	Seed      int  `param:"seed" default:"0" doc:"Picks U, which all of the sweep's seeds share."`
}

// length returns the override, or else the length that the proof takes.
func (p placement) length(derived float64) (int, error) {
	if p.Length == nil && !(derived <= maxLength) {
		return 0, sdk.Refuse("length", "on this graph the chain would have %.3g coordinates, and the limit is %d: give a length, or use fewer steps", derived, maxLength)
	}
	return num.Or(p.Length, int(derived)), nil
}

// A frame places a chain in the problem's space.
type frame struct {
	length, dimension int
	// basis has the columns of U one after another, or is nil if U = I.
	basis []float64
}

func (p placement) frame(env *sdk.Env, length int) (frame, error) {
	f := frame{length: length, dimension: length}
	if p.Rotation == nil {
		return f, nil
	}
	switch f.dimension = num.Or(p.Rotation.Dimension, length); {
	case f.dimension < length:
		return f, sdk.Refuse("rotation.dimension", "the chain has %d coordinates on this graph, so the rotation needs a dimension of at least that", length)
	case f.dimension > maxRotation/length:
		return f, sdk.Refuse("rotation", "a rotation of %d × %d numbers is past the limit of %d: use a smaller dimension, length or graph", f.dimension, length, maxRotation)
	}
	var err error
	f.basis, err = sdk.Cached(env, "rotation", []int{length, f.dimension, p.Rotation.Seed}, func() ([]float64, error) {
		return f.randomBasis(p.Rotation.Seed), nil
	})
	return f, err
}

// randomBasis is Gram–Schmidt on Gaussian columns. A second pass makes them orthogonal to rounding error.
func (f frame) randomBasis(seed int) []float64 {
	f.basis = make([]float64, f.length*f.dimension)
	for i := range f.length {
		column, random := f.column(i), sdk.NewRand("rotation", int64(seed), i)
		for j := range column {
			column[j] = random.Normal()
		}
		for range 2 {
			for earlier := range i {
				sdk.Axpy(column, -sdk.Dot(column, f.column(earlier)), f.column(earlier))
			}
		}
		size := norm(column)
		for j := range column {
			column[j] /= size
		}
	}
	return f.basis
}

func (f frame) rotated() bool { return f.basis != nil }

func (f frame) column(i int) []float64 { return f.basis[i*f.dimension:][:f.dimension] }

// project returns Uᵀx.
func (f frame) project(x []float64) []float64 {
	if !f.rotated() {
		return slices.Clone(x)
	}
	u := make([]float64, f.length)
	for i := range u {
		u[i] = sdk.Dot(x, f.column(i))
	}
	return u
}

// lift adds a·U·u to x, and returns x.
func (f frame) lift(x []float64, a float64, u []float64) []float64 {
	if !f.rotated() {
		sdk.Axpy(x, a, u)
		return x
	}
	for i, along := range u {
		if along != 0 {
			sdk.Axpy(x, a*along, f.column(i))
		}
	}
	return x
}

// point returns U·u for the u with the coordinates at(1), at(2), ...
func (f frame) point(at func(i float64) float64) []float64 {
	return f.lift(make([]float64, f.dimension), 1, f.padded(at)[:f.length])
}

// padded returns at(1), ..., at(length), and then zeros up to the problem's dimension.
func (f frame) padded(at func(i float64) float64) []float64 {
	x := make([]float64, f.dimension)
	for i := range f.length {
		x[i] = at(float64(i + 1))
	}
	return x
}

// near returns a gradient, and spares it the coordinates that are far from being reached.
func (f frame) near(p *sdk.Points, gradient func() sdk.Vec) sdk.Vec {
	if f.rotated() {
		return gradient()
	}
	return p.Narrow(gradient)
}

// enter returns Uᵀx, padded with zeros. It must not be written.
func (f frame) enter(p *sdk.Points) sdk.Vec {
	if !f.rotated() {
		return p.Point
	}
	return p.Map(func(u, x []float64) { copy(u, f.project(x)) })
}

// leave turns a padded vector into U times it.
func (f frame) leave(g sdk.Vec) sdk.Vec {
	if f.rotated() {
		g.Edit(func(x []float64) {
			u := slices.Clone(x[:f.length])
			clear(x)
			f.lift(x, 1, u)
		})
	}
	return g
}

// stuck is the class of methods that a zero chain holds up. A rotation lets a method that works
// coordinate by coordinate stray from the span of its gradients.
func (f frame) stuck() []string {
	if f.rotated() {
		return []string{sdk.SpanMethod}
	}
	return []string{sdk.ZeroRespecting}
}

// construction starts that of a chain of about the given size, whose proof counts the coordinates
// above the threshold as reached.
func (f frame) construction(oracle sdk.Oracle, constants sdk.Constants, threshold, size float64) *construction {
	cost := float64(f.dimension) + float64(len(f.basis))/2
	if threshold = math.Max(threshold, roundingError*size); !f.rotated() {
		threshold = 0
	}
	return &construction{Instance: sdk.Instance{
		Facts: sdk.Facts{Dimension: f.dimension, Constants: constants}, Oracle: oracle, GradientCost: cost, MeasureCost: 4 * cost,
		Metrics: map[string]func(*sdk.Points) sdk.Scalar{
			progressMetric: func(p *sdk.Points) sdk.Scalar { return f.enter(p).Progress(threshold) },
		},
	}}
}
