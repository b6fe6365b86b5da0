package sdk

import (
	"slices"

	"github.com/optsweep/optsweep/sdk/internal/kernel"
)

// addDense lists a term, merging its factor with that of any other on the same vector.
func (s *scope) addDense(v *vector, k float64, lanes []float64) {
	if v.form == blank {
		return
	}
	for i := range s.dense {
		switch other := &s.dense[i]; {
		case other.v != v:
			continue
		case other.lanes == nil && lanes == nil:
			other.k += k
		case other.lanes == nil:
			other.k, other.lanes = 1, s.shrinkage.of(s, other.k, k, lanes)
		default:
			sum := s.newScratch()
			kernel.Active.Blend(sum, other.k, other.lanes, k, s.orOnes(lanes))
			other.k, other.lanes = 1, sum
		}
		return
	}
	s.dense = appendTerm(s.dense, v, k, lanes)
}

// A shrinkage remembers the last sum of a number and a multiple of some lanes. With a steady step
// size, every step of SGD asks for the same 1 − η·l2.
type shrinkage struct {
	constant, k float64
	lanes       *float64
	sum         []float64
}

func (m *shrinkage) of(s *scope, constant, k float64, lanes []float64) []float64 {
	if m.lanes == &lanes[0] && m.constant == constant && m.k == k {
		return m.sum
	}
	if m.sum == nil || slices.ContainsFunc(s.dense, func(t term) bool { return t.lanes != nil && &t.lanes[0] == &m.sum[0] }) {
		m.sum = s.newNumbers() // another term of this update has the last one
	}
	m.constant, m.k, m.lanes = constant, k, &lanes[0]
	kernel.Active.Blend(m.sum, constant, s.ones, k, lanes)
	return m.sum
}

func (s *scope) orOnes(lanes []float64) []float64 {
	if lanes == nil {
		return s.ones
	}
	return lanes
}

// newScratch returns per-lane numbers that last until the next update.
func (s *scope) newScratch() []float64 {
	if s.scratchUsed == len(s.scratch) {
		s.scratch = append(s.scratch, s.newNumbers())
	}
	s.scratchUsed++
	return s.scratch[s.scratchUsed-1][:s.padded()]
}

// times returns the term's factor times the numbers.
func (s *scope) times(t *term, numbers []float64) []float64 {
	product := s.newScratch()
	kernel.Active.Product(product, t.k, s.orOnes(t.lanes), numbers)
	return product
}

// factor returns the term's factor in each lane.
func (s *scope) factor(t *term) []float64 {
	if t.k == 1 {
		return s.orOnes(t.lanes)
	}
	return s.times(t, s.ones)
}

// widen repeats numbers, within their capacity, for all the lanes in use.
func (s *scope) widen(numbers []float64) []float64 {
	return sharedScalar(numbers[:s.padded()], len(numbers)).lanes[:s.padded()]
}

func appendFactors(products []kernel.Factors, k float64, a, b []float64) []kernel.Factors {
	products = products[:len(products)+1]
	p := &products[len(products)-1]
	p.K, p.A, p.B = k, a, b
	return products
}
