package sdk

import "github.com/optsweep/optsweep/sdk/internal/kernel"

// combine sets dst to the sum of the terms' columns, times their factors.
func (s *scope) combine(dst *vector, terms []term) {
	s.tape.interrupt()
	if dst.allocate(); len(terms) == 0 {
		dst.form, dst.rewritten = blank, true
		dst.load()
		return
	}
	columns, size, inPlace := dst.columns[:s.n], s.size, false
	if len(terms) > kernel.MaxTerms {
		terms, inPlace = s.sumFirstTerms(dst, terms)
	}
	flat := dst.adjacent >= s.n
	for i := range terms {
		t := &terms[i]
		s.sum.add(t.v.columns, s.orOnes(t.lanes), t.k)
		inPlace = inPlace || t.v == dst
		flat = flat && t.lanes == nil && t.v.adjacent >= s.n
	}
	if flat && s.sum.n == len(terms) {
		columns, size = columns[:1], s.n*s.size
	}
	s.sum.into(s.layout, columns, size)
	dst.form, dst.rewritten = stored, dst.rewritten || !inPlace
}

// sumFirstTerms starts a sum that is too long for one pass. It returns the terms of the last pass,
// and whether dst was among the others.
func (s *scope) sumFirstTerms(dst *vector, terms []term) (rest []term, inPlace bool) {
	for i := range terms {
		if terms[i].v == dst { // it must be read in the first pass, before it is written
			terms[0], terms[i], inPlace = terms[i], terms[0], true
		}
	}
	partial := dst.columns[:s.n]
	if dst.borrowed { // a later term may share its memory
		partial = s.spillColumns()
	}
	for ; s.sum.n+len(terms) > kernel.MaxTerms; terms = terms[1:] {
		if s.sum.add(terms[0].v.columns, s.orOnes(terms[0].lanes), terms[0].k); s.sum.n == kernel.MaxTerms {
			s.sum.into(s.layout, partial, s.size)
			s.sum.add(partial, s.ones, 1)
		}
	}
	return terms, inPlace
}

// spillColumns returns room for one vector, for the length of an update.
func (s *scope) spillColumns() columns {
	if s.spill == nil {
		s.spill = s.newColumns(s.groups * s.tile)
	}
	return s.spill[:s.n]
}

// A columnSum collects the terms of one call to the kernel.
type columnSum struct {
	terms [kernel.MaxTerms]kernel.Term
	n     int
}

func (c *columnSum) add(columns columns, lanes []float64, k float64) {
	t := &c.terms[c.n]
	t.Columns, t.Lanes, t.K = columns, lanes, k
	c.n++
}

func (c *columnSum) into(l *layout, dst columns, size int) {
	l.Combine(dst, c.terms[:c.n], size)
	c.n = 0
}
