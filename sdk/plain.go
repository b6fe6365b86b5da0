package sdk

// A Function is an objective on plain slices, which it must not keep. Its methods may be called from
// several threads at once.
type Function interface {
	// Loss returns F(x).
	Loss(x []float64) float64
	// Gradient sets g, which is zero at first, to ∇F(x).
	Gradient(g, x []float64)
}

// A StochasticFunction has an oracle other than its exact gradient.
type StochasticFunction interface {
	Function
	// SampleGradient sets g, which is zero at first, to an unbiased estimate of the gradient of
	// z.Client's objective at x.
	SampleGradient(g, x []float64, z *Draw)
}

// A BatchedFunction is like a [StochasticFunction], and takes many queries at a time, to share work
// among them. Each answer must not depend on the others.
type BatchedFunction interface {
	Function
	SampleGradients(g, x [][]float64, z []Draw)
}

// Plain returns the oracle of a [Function], a [StochasticFunction] or a [BatchedFunction].
func Plain(f Function) Oracle { return plainOracle{f} }

type plainOracle struct{ f Function }

func (o plainOracle) Gradient(q *Query) Vec {
	switch f := o.f.(type) {
	case BatchedFunction:
		return q.batch.answer(q, f)
	case StochasticFunction:
		return q.Each(f.SampleGradient)
	}
	return q.Map(o.f.Gradient)
}

// A plainBatch is room for the arguments of a BatchedFunction.
type plainBatch struct {
	g, x [][]float64
	z    []Draw
}

func (b *plainBatch) answer(q *Query, f BatchedFunction) Vec {
	flush := func() {
		if len(b.z) > 0 {
			f.SampleGradients(b.g, b.x, b.z)
			b.g, b.x, b.z = b.g[:0], b.x[:0], b.z[:0]
		}
	}
	g := q.Each(func(g, x []float64, z *Draw) {
		if b.g, b.x, b.z = append(b.g, g), append(b.x, x), append(b.z, *z); q.scope.width > 1 {
			flush() // these slices are copies, and the next lane's are the same
		}
	})
	flush()
	return g
}

func (o plainOracle) Loss(p *Points) Scalar       { return p.Point.Reduce(o.f.Loss) }
func (o plainOracle) ExactGradient(p *Points) Vec { return p.Map(o.f.Gradient) }
func (plainOracle) profile() profile              { return profile{plain: true} }
