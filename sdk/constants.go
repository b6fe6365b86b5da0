package sdk

import "slices"

type knownConstant struct {
	address *float64
	v       *vector
}

// constant returns a read-only vector that holds x in every lane. It remembers x by its address.
func (s *scope) constant(x []float64) *vector {
	if s.leading {
		x = x[:s.dim]
	}
	if len(x) != s.dim {
		fail("a vector of %d coordinates was given for a problem of %d", len(x), s.dim)
	}
	for i := range s.firstConstants {
		if s.firstConstants[i].address == &x[0] {
			return s.firstConstants[i].v
		}
	}
	if v := s.constants[&x[0]]; v != nil {
		return v
	}
	const few, short = 6, 64
	column, n := s.everywhere(x), s.groups*s.tile
	v := &vector{scope: s, readOnly: true, adjacent: 1, columns: slices.Repeat(columns{column}, n)}
	if len(s.firstConstants) == few {
		s.constants[&x[0]] = v
		return v
	}
	if s.size <= short { // where a column's overhead outweighs its floats, copies are worth their room
		v.columns, v.adjacent = s.newColumns(n), s.adjacent(n)
		for _, each := range v.columns {
			copy(each, column)
		}
	}
	s.firstConstants = append(s.firstConstants, knownConstant{&x[0], v})
	return v
}

func (s *scope) allOnes() Vec {
	if s.unit == nil {
		s.unit = s.constant(slices.Repeat([]float64{1}, s.dim))
	}
	return s.unit.handle()
}
