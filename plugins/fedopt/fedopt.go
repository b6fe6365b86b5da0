package fedopt

import (
	"cmp"

	"github.com/optsweep/optsweep/sdk"
)

// FedOpt is federated averaging with a choice of optimizer on the clients and on the server.
//
//	y ← inner(y, g(y), η_t)       K times on each client of the round, from y = x
//	x ← outer(x, mean (x − y), η_server)
//
// An optimizer moves x along g with the step η, and its m and v start at zero:
//
//	sgd                     x ← x − η·g
//	momentum, heavy_ball    m ← β₁·m + g;  x ← x − η·m
//	nesterov                m ← β₁·m + g;  x ← x − η·(g + β₁·m)
//	adam, yogi, adagrad     m ← β₁·m + (1 − β₁)·g;  x ← x − η·m/(√v + ε), after
//	  adam                  v ← β₂·v + (1 − β₂)·g²
//	  yogi                  v ← v − (1 − β₂)·g²·sign(v − g²)
//	  adagrad               v ← v + g²
//
// The inner Adam divides m and v by 1 − β₁^n and 1 − β₂^n in its n-th step. The server does not, and
// starts v at ε². Clients count equally. With sgd inside and out, this is inner_outer_sgd with the
// outer step η·η_server.
//
// Source: Reddi et al. (2021); Kingma & Ba (2015) for the inner Adam.
var FedOpt = sdk.DefineAlgorithm("fedopt", fedOpt{})

type fedOpt struct {
	Client client
	Server server
	// slow keeps the server's momentum in units of the local step size, as SlowMo does.
	slow bool
}

func (a *fedOpt) Plan(p *sdk.Plan) error {
	p.Belongs(sdk.ZeroRespecting)
	if !adaptive(a.Client.Rule) && !adaptive(a.Server.Rule) {
		p.Belongs(sdk.SpanMethod)
	}
	return cmp.Or(a.Client.plan(p), a.Server.plan(p))
}

func (a fedOpt) Run(run *sdk.Run) {
	x, delta := run.Start(), run.Zeros()
	clients := a.Client.start(run)
	outer, state := a.Server.start(run)
	work := func(m *sdk.Machines) { m.AverageInto(delta, clients.train(m, x)) }
	var gamma, perGamma sdk.Scalar
	for run.NextRound(x) {
		clients.beginRound()
		run.Parallel(work)
		delta.Set(x.By(1), delta.By(-1))
		step := a.Server.StepSize.At(run.Round())
		if a.slow {
			if run.Round() == 1 || a.Client.StepSize.Varies() {
				gamma = clients.meanStepSize()
				perGamma = sdk.Const(1).Over(gamma)
			}
			delta.Scale(perGamma)
			step = step.Mul(gamma)
		}
		outer.update(x, delta, state, pace{step, outer.epsilon})
	}
}
