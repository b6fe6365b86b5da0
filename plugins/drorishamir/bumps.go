package drorishamir

import (
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// bumps is G·x[1] + Σ_t h_t(x[t+1]). Each h_t is even, and climbs from 0 to a level within its width
// of its centre. Its slope there is a function of the tent u = (width − ||y| − centre|)₊:
//
//	with a Lipschitz gradient:  L·u
//	with a Lipschitz Hessian:   ρ·(u²/2 − (u − width/2)₊²)
type bumps struct {
	// linear is G·e_1. The first coordinate has a bump of no width.
	linear, centres, widths []float64
	// steepness is L, or ρ if the bumps are cubic.
	steepness float64
	cubic     bool
}

func newBumps(w *walk, steepness float64, cubic bool) bumps {
	dimension := len(w.steps) + 1
	return bumps{onAxis(dimension, w.slope), make([]float64, dimension), make([]float64, dimension), steepness, cubic}
}

func (b bumps) Gradient(q *sdk.Query) sdk.Vec { return b.ExactGradient(&q.Points) }

func (b bumps) ExactGradient(p *sdk.Points) sdk.Vec {
	u, other, zeros, widths := p.Zeros(), p.Zeros(), p.Zeros(), p.Fixed(b.widths)
	u.Abs(p.Point)
	u.Add(p.Fixed(b.centres).By(-1))
	u.Abs(u)
	u.Set(widths.By(1), u.By(-1))
	u.Max(u, zeros)
	if b.cubic {
		other.Set(u.By(1), widths.By(-0.5))
		other.Max(other, zeros)
		other.Mul(other, other)
		u.Mul(u, u)
		u.Set(u.By(0.5), other.By(-1))
	}
	other.Sign(p.Point)
	u.Mul(u, other)
	u.Set(u.By(b.steepness), p.Fixed(b.linear).By(1))
	return u
}

func (b bumps) Loss(p *sdk.Points) sdk.Scalar {
	return p.Point.Reduce(func(x []float64) float64 {
		loss := float64(b.linear[0] * x[0])
		for j, width := range b.widths {
			past := math.Abs(x[j]) - b.centres[j]
			if h := b.climb(max(0, width-math.Abs(past)), width); past < 0 {
				loss += h
			} else {
				loss += b.height(j) - h
			}
		}
		return loss
	})
}

// climb integrates the slope up to the point where the tent has risen to u.
func (b bumps) climb(u, width float64) float64 {
	if b.cubic {
		return float64(b.steepness * (cube(u)/6 - cube(max(0, u-float64(width/2)))/3))
	}
	return float64(b.steepness * u * u / 2)
}

// height returns the level that the bump of coordinate j climbs to.
func (b bumps) height(j int) float64 { return float64(2 * b.climb(b.widths[j], b.widths[j])) }

// values returns f(x_1), ..., f(x_T).
func (b bumps) values(w *walk) []float64 {
	values := make([]float64, len(b.widths))
	for t, eta := range w.steps {
		values[t+1] = values[t] - float64(num.Square(w.slope)*eta) + b.height(t+1)
	}
	return values
}
