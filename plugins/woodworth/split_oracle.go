package woodworth

import "github.com/optsweep/optsweep/sdk"

// A splitOracle has the links ψ_i(y) = ℓ2·weight_i·y²/2, with weights that depend on the machine.
type splitOracle struct {
	neighbours
	splitting
	// held has the weights of F_1 and of F_2, and mean those of F.
	held [2][]float64
	mean []float64
	// Under a rotation, wild is δ and threshold is α.
	wild, threshold float64
}

func newSplitOracle(f frame, s splitting) splitOracle {
	o := splitOracle{neighbours: newNeighbours(f), splitting: s, mean: make([]float64, f.dimension)}
	o.held[0] = f.padded(func(i float64) float64 { return float64(1 - int(i)%2) })
	o.held[1] = f.padded(func(i float64) float64 { return float64(int(i) % 2) })
	o.held[0][f.length-1] = s.rest
	for _, weights := range o.held {
		sdk.Axpy(o.mean, 0.5, weights)
	}
	return o
}

// links returns the gradient without the ridge, for a machine that holds this share of the push.
func (o splitOracle) links(p *sdk.Points, u, weights sdk.Vec, share sdk.Scalar) sdk.Vec {
	y := differences(p, u)
	y.Mul(y, weights)
	return gather(y, o.coupling, share.By(o.coupling*o.scale))
}

func (o splitOracle) withRidge(p *sdk.Points, g sdk.Vec) sdk.Vec {
	o.leave(g).Add(p.Point.By(o.ridge))
	return g
}

func (o splitOracle) ExactGradient(p *sdk.Points) sdk.Vec {
	return o.withRidge(p, o.links(p, o.enter(p), p.Fixed(o.mean), sdk.Const(0.5)))
}

func (o splitOracle) Loss(p *sdk.Points) sdk.Scalar {
	u, slopes := o.enter(p), p.Zeros()
	y := differences(p, u)
	slopes.Mul(y, p.Fixed(o.mean))
	return y.Dot(slopes).Sub(u.At(0).By(o.scale)).By(o.coupling / 2).Add(p.Point.NormSq().By(o.ridge / 2))
}

func (o splitOracle) Gradient(q *sdk.Query) sdk.Vec {
	return o.near(&q.Points, func() sdk.Vec { return o.answer(q) })
}

func (o splitOracle) answer(q *sdk.Query) sdk.Vec {
	p, u := &q.Points, o.enter(&q.Points)
	weights := q.FixedPerClient(func(client int) []float64 { return o.held[client%2] })
	holdsFirst := q.PerClient(func(client int) float64 { return float64(1 - client%2) })
	gradient := func(u sdk.Vec) sdk.Vec { return o.links(p, u, weights, holdsFirst) }
	if o.threshold == 0 {
		return o.withRidge(p, gradient(u))
	}
	// A machine looks as far as the end of the link that it holds at the progress, if it holds one.
	end := u.Progress(o.threshold).Map2(holdsFirst, func(j, holdsFirst float64) float64 { return j + float64((int(j)+int(holdsFirst))%2) })
	g := o.truncated(p, u, end, gradient)
	mend(g, gradient(u), rarely(q, o.wild))
	return o.withRidge(p, g)
}
