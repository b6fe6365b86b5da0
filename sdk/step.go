package sdk

import (
	"slices"

	"github.com/optsweep/optsweep/sdk/internal/kernel"
)

// stepInPlace multiplies dst by keep's factor, and adds the part of a rankOne term that is along its row.
func (s *scope) stepInPlace(dst *vector, keep, row *term) {
	op, shrinks := s.lagging.addition(s, dst, row), keep.k != 1 || keep.lanes != nil
	switch {
	case op.sparse && (shrinks || dst.form == scaled):
		op.Lanes = s.rescale(dst, s.factor(keep), op.Lanes)
	case dst.form == scaled:
		keep.k, keep.lanes = 1, s.times(keep, dst.numbers)
		s.combine(dst, s.dense)
	case shrinks:
		op.Keep = s.factor(keep)
	}
	s.behind = dst
}

// rescale multiplies v's scale by factor, and returns the step in units of the new scale. A lane
// whose scale is about to vanish or overflow has it folded into its coordinates.
func (s *scope) rescale(v *vector, factor, step []float64) []float64 {
	if v.form != scaled {
		copy(v.allocateNumbers(), s.ones)
		v.form = scaled
		if s.server && !slices.Contains(s.rescaled, v) {
			s.rescaled = append(s.rescaled, v)
		}
	}
	relative := s.newScratch()
	if !kernel.Active.Rescale(relative, step, v.numbers, factor) {
		return relative
	}
	fold := s.newScratch()
	for i := range fold {
		if fold[i] = 1; kernel.OutOfScale(v.numbers[i]) {
			fold[i], v.numbers[i], relative[i] = v.numbers[i], 1, step[i]
		}
	}
	for c := range s.n {
		if lanes := fold[c*s.width:]; !slices.Equal(lanes[:s.width], s.ones[:s.width]) {
			s.sum.add(v.columns[c:], lanes, 1)
			s.sum.into(s.layout, v.columns[c:c+1], s.size)
		}
	}
	return relative
}
