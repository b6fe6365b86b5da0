package sdk

// Points are where an oracle is asked to compute, with room to do it. The vectors and Scalars that
// they return last until the oracle's answer has been used.
type Points struct {
	// Point must not be written.
	Point Vec
	scope *scope
	// seeds has the seed of each lane, and repeats for each machine.
	seeds []int
}

// Zeros returns a new vector of zeros.
func (p *Points) Zeros() Vec { return p.scope.take().handle() }

// Sum returns a new vector that holds the sum of the terms.
func (p *Points) Sum(terms ...Term) Vec {
	sum := p.Zeros()
	sum.Set(terms...)
	return sum
}

// Ones returns a read-only vector of ones.
func (p *Points) Ones() Vec { return p.scope.allOnes() }

// Fixed returns x as a read-only vector. It is remembered by its address, so x must be made once,
// in Build, and never change.
func (p *Points) Fixed(x []float64) Vec { return p.scope.constant(x).handle() }

// PerSeed returns f of each run's seed. It is for a problem that is one of a family, picked by the
// seed and hidden from the algorithm. The instance's constants must hold for all of the family.
func (p *Points) PerSeed(f func(seed int) float64) Scalar {
	numbers, period := p.scope.newNumbers(), max(1, len(p.seeds))
	for lane := range period {
		numbers[lane] = f(p.seed(lane))
	}
	return sharedScalar(numbers, period)
}

// seed is 0 for a point that belongs to no run.
func (p *Points) seed(lane int) int {
	if len(p.seeds) == 0 {
		return 0
	}
	return p.seeds[lane%len(p.seeds)]
}

// Map returns a new vector, which f fills for one point at a time: g is zero at first, and x must
// not be changed.
func (p *Points) Map(f func(g, x []float64)) Vec {
	return p.each(func(_ int, g, x []float64) { f(g, x) })
}

func (p *Points) each(f func(lane int, g, x []float64)) Vec {
	s, result := p.scope, p.Zeros()
	out := s.read(result)
	var g []float64
	s.eachLane(s.read(p.Point), false, func(lane int, x []float64) {
		if s.width == 1 {
			f(lane, out[lane][:s.dim:s.dim], x)
			return
		}
		g = append(g[:0], make([]float64, s.dim)...)
		f(lane, g, x)
		s.scatter(out, lane, g)
	})
	return result
}
