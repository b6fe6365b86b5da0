package woodworth

import "github.com/optsweep/optsweep/sdk"

// A hidingOracle shows a chain's next coordinate with probability p, and then 1/p times as large.
type hidingOracle struct {
	uniformChain
	// reveal is p. Under a rotation, wild is δ and threshold is α.
	reveal, wild, threshold float64
	// wholeLink picks the oracle of the main text.
	wholeLink bool
}

func (o *hidingOracle) exact() bool { return o.reveal == 1 && o.threshold == 0 }

func (o *hidingOracle) Gradient(q *sdk.Query) sdk.Vec {
	switch {
	case o.exact():
		return o.ExactGradient(&q.Points)
	case o.rotated():
		return o.leave(o.robust(q))
	case o.wholeLink:
		return q.Narrow(func() sdk.Vec { return o.hideLink(q) })
	}
	return q.Narrow(func() sdk.Vec { return o.hideCoordinate(q) })
}

// hideCoordinate is eq. 492 with α = δ = 0.
func (o *hidingOracle) hideCoordinate(q *sdk.Query) sdk.Vec {
	g := o.gradient(&q.Points, q.Point)
	g.ScaleAt(q.Point.Progress(0), rarely(q, o.reveal))
	return g
}

// hideLink hides the term ψ(x_j − x_{j+1}), where 0 < j < N is the progress (eqs. 108–110).
func (o *hidingOracle) hideLink(q *sdk.Query) sdk.Vec {
	p, j := &q.Points, q.Point.Progress(0)
	y := differences(p, q.Point)
	o.slopes(p, y)
	y.ScaleAt(j.Mul(j.Less(sdk.Const(float64(o.length)))).Sub(sdk.Const(1)), rarely(q, o.reveal))
	return gather(y, o.curvature, sdk.Const(o.push))
}

// robust ignores the coordinates up to α, except in a share δ of the calls (eq. 492):
//
//	(1 − p)(1 − δ):  ∇_jF
//	p(1 − δ):        ∇_{j+1}F/p − ((1 − p)/p)·∇_jF
//	δ:               ∇F/δ − ((1 − δ)/δ)·∇_{j+1}F
func (o *hidingOracle) robust(q *sdk.Query) sdk.Vec {
	p, u := &q.Points, o.enter(&q.Points)
	gradient := func(u sdk.Vec) sdk.Vec { return o.gradient(p, u) }
	j, revealing, wild := u.Progress(o.threshold), rarely(q, o.reveal), rarely(q, o.wild)
	g := o.truncated(p, u, j, gradient)
	mend(g, o.truncated(p, u, j.Add(sdk.Const(1)), gradient), revealing.Map2(wild, func(revealing, wild float64) float64 {
		if wild > 0 {
			return 1
		}
		return revealing
	}))
	mend(g, gradient(u), wild)
	return g
}
