package sdk

import "github.com/optsweep/optsweep/sdk/internal/kernel"

// A Diagonal is a sum of quadratics in one coordinate each, which may have a kink at their centers:
//
//	F(x) = Σ_j (c_j/2)·y_j²,   y = x − center,   c_j = below_j if y_j < 0, and else above_j
//
// An oracle that embeds one lacks only Gradient.
type Diagonal struct {
	center []float64
	op     kernel.SlopeOp
}

// NewDiagonal takes the direction for [Diagonal.Tilted], which may be nil.
func NewDiagonal(center, below, above, direction []float64) *Diagonal {
	padded := func(x []float64) []float64 {
		if len(x) != len(center) {
			fail("a Diagonal with %d coordinates was given %d numbers", len(center), len(x))
		}
		return append(aligned(kernel.Pad(len(x)))[:0], x...)
	}
	if direction == nil {
		direction = make([]float64, len(center))
	}
	d := &Diagonal{op: kernel.SlopeOp{Center: padded(center), Below: padded(below), Above: padded(above), Direction: padded(direction)}}
	d.center = d.op.Center
	return d
}

// Loss returns F at p.Point.
func (d *Diagonal) Loss(p *Points) Scalar {
	return p.Sum(p.Point.By(1), p.Fixed(d.center).By(-1)).Dot(d.ExactGradient(p)).By(0.5)
}

// ExactGradient returns ∇F at p.Point.
func (d *Diagonal) ExactGradient(p *Points) Vec { return d.Tilted(p, Scalar{}) }

// Tilted returns ∇F + tilt·direction at p.Point, at no more cost than ∇F.
func (d *Diagonal) Tilted(p *Points, tilt Scalar) Vec {
	s, x := p.scope, p.Point
	if s.read(x); s.dim != len(d.center) {
		fail("a Diagonal with %d coordinates was given a point with %d", len(d.center), s.dim)
	}
	g := s.take()
	g.form, g.diagonal, g.point, g.tilt.k, g.tilt.lanes = slope, d, x.v, tilt.k, s.numbersOf(tilt.lanes)
	s.depend(g)
	return g.handle()
}

// addSlope makes an update in one pass if it is a diagonal's gradient and one stored vector.
func (s *scope) addSlope(dst *vector, terms []term) bool {
	if len(terms) != 2 {
		return false
	}
	other, g := &terms[0], &terms[1]
	if other.v.form == slope {
		other, g = g, other
	}
	if g.v.form != slope || other.v.form != stored || s.mixture.holds(dst) {
		return false
	}
	s.writeSlope(dst, other, g)
	return true
}

// writeSlope sets dst to the sum of g, which is in the slope form, and of other unless that is nil.
func (s *scope) writeSlope(dst *vector, other, g *term) {
	op, d := &s.slope, g.v.diagonal
	s.tape.interrupt()
	if dst.allocate(); s.sloped != d {
		*op, s.sloped = d.op, d
	}
	op.Dst, op.Other.Columns = dst.columns[:s.n], nil
	op.InPlace = other != nil && other.v == dst && g.v.point == dst && other.k == 1 && other.lanes == nil
	op.Point.Columns, op.Point.Lanes, op.Point.K = g.v.point.columns, s.orOnes(g.lanes), g.k
	op.Tilt.Lanes, op.Tilt.K = s.orOnes(g.v.tilt.lanes), g.v.tilt.k
	if other != nil {
		op.Other.Columns, op.Other.Lanes, op.Other.K = other.v.columns, s.orOnes(other.lanes), other.k
	}
	s.Slope(op)
	dst.form, dst.rewritten = stored, dst.rewritten || other == nil || other.v != dst
}
