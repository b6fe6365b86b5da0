package accelerated

import (
	"math"

	"github.com/optsweep/optsweep/plugins/method"
	"github.com/optsweep/optsweep/plugins/placement"
	"github.com/optsweep/optsweep/sdk"
)

// CotterAG is Cotter et al.'s accelerated minibatch SGD, whose steps grow more slowly for smaller batches.
//
//	β    = (t + 1)/2
//	w_md = w/β + (1 − 1/β)·w_ag
//	w    ← P(w − γ·t^p·g(w_md))
//	w_ag ← w/β + (1 − 1/β)·w_ag
//
// It makes one update a round, on b = M·K gradients, and the output is w_ag. P projects on the ball
// of the given radius around the start. For n rounds, an omitted power is
//
//	p = min{1, max{ln b/(2·ln(n − 1)), ln ln n/(2·(ln(b(n − 1)) − ln ln n))}}
//
// An omitted step size needs losses that are convex, H-smooth and never negative. It sets the radius
// to B, and is the least of
//
//	1/(4H),   √(bB²/(348·H·F*·(n − 1)^(2p+1))),
//	(b/(1044·H·(n − 1)^2p))^((p+1)/(2p+1))·(B²/(4HB² + √(4HB²F*)))^(p/(2p+1))
//
// Source: Cotter, Shamir, Srebro & Sridharan (2011); Woodworth (2021), eq. 71.
var CotterAG = sdk.DefineAlgorithm("cotter_ag", placement.Minibatch[cotter]{})

type cotter struct {
	StepSize *sdk.Scalar `param:"step_size" min:"0" doc:"γ, the first step; by default the one that the theorem prescribes."`
	Power    *float64    `param:"power" min:"0" max:"1" doc:"p, the power of t with which the steps grow; by default the one that the theorem prescribes."`
	Radius   *sdk.Scalar `param:"radius" above:"0" doc:"The radius of the ball; without it, and with a step size, nothing is projected."`
}

func (a *cotter) Plan(s method.Setting) error {
	method.BelongsToSpan(s.Plan)
	b, n := float64(s.Machines)*float64(s.Queries), max(3, float64(s.Steps)) // the formulas need ln ln n > 0
	if a.Power == nil {
		slow := sdk.Log(sdk.Log(n))
		a.Power = new(min(1, max(sdk.Log(b)/(2*sdk.Log(n-1)), slow/(2*(sdk.Log(b*(n-1))-slow)))))
	}
	if a.StepSize != nil {
		return nil
	}
	s = s.Prescribing()
	p, H, B, least := *a.Power, s.Constant(sdk.SampleSmoothness), s.Radius(), s.Constant(sdk.Optimum)
	if least < 0 {
		return sdk.Refuse("step_size", "the theorem is for losses that are never negative, and the optimum is %g: give step_size", least)
	}
	order, scale := math.FMA(2, p, 1), float64(4*H*B*B)
	a.StepSize = new(sdk.Const(method.Least(
		1/(4*H),
		math.Sqrt(b*B*B/(348*H*least*sdk.Pow(n-1, order))),
		sdk.Pow(b/(1044*H*sdk.Pow(n-1, 2*p)), (p+1)/order)*sdk.Pow(B*B/(scale+math.Sqrt(scale*least)), p/order),
	)))
	if a.Radius == nil && B > 0 {
		a.Radius = new(sdk.Const(B))
	}
	return s.RequireConvex()
}

func (cotter) Start(run *sdk.Run) []sdk.Vec { return []sdk.Vec{run.Start(), run.Start(), run.Start()} }

func (a cotter) Update(state []sdk.Vec, t int, o method.Oracle) {
	ag, w, start, md := state[0], state[1], state[2], o.Zeros()
	beta := float64(t+1) / 2
	md.Set(w.By(1/beta), ag.By(1-1/beta))
	w.SubScaled(a.StepSize.By(sdk.Pow(float64(t), *a.Power)), o.Gradient(md))
	if a.Radius != nil {
		offset := o.Zeros()
		offset.Set(w.By(1), start.By(-1))
		w.Set(start.By(1), offset.Times(a.Radius.Over(offset.Norm().Max(*a.Radius))))
	}
	ag.Set(w.By(1/beta), ag.By(1-1/beta))
}
