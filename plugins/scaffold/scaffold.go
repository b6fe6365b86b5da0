// Package scaffold is stochastic controlled averaging.
package scaffold

import (
	"embed"
	"io/fs"
	"math"

	"github.com/optsweep/optsweep/plugins/method"
	"github.com/optsweep/optsweep/plugins/placement"
	"github.com/optsweep/optsweep/sdk"
)

//go:embed scaffold.go
var docs embed.FS

// Plugin is SCAFFOLD.
var Plugin = sdk.Plugin{Name: "scaffold", Docs: []fs.FS{docs}, Definitions: []*sdk.Definition{Scaffold}}

// Scaffold is Local SGD with control variates, which keep the clients from drifting.
//
//	y    ← y − η_l·(g(y) − c_i + c)    K times on each client i of the round, from y = x
//	c_i⁺ = c_i − c + (x − y)/(K·η_l)
//	x    ← x + η_g·mean_i (y − x)
//	c    ← c + (M/N)·mean_i (c_i⁺ − c_i)
//
// This is option II. All variates start at zero, and a client keeps its own between rounds, so c is
// always the mean of all N of them. Each machine sends two vectors a round.
//
// An omitted step size needs η_g ≥ 1 and convex clients that are H-smooth. It sets η̃ = K·η_l·η_g to
// min{1/(81H), M/(15λN), B·√(MK/R)/σ}, and the output to the average whose weights grow by
// 1/(1 − λη̃/2) a round. The paper averages only the server's iterates, and this takes in the local steps.
//
// Source: Karimireddy et al. (2020), Algorithm 1.
var Scaffold = sdk.DefineAlgorithm("scaffold", scaffold{})

type scaffold struct {
	StepSize   *sdk.Scalar `param:"step_size" above:"0" doc:"η_l, the size of the local steps; by default the one that the theorem prescribes."`
	ServerStep sdk.Scalar  `param:"server_step_size" default:"1" min:"0" doc:"η_g, which multiplies the clients' mean move."`
}

func (a *scaffold) Plan(p *sdk.Plan) error {
	method.BelongsToSpan(p)
	p.Keeps(method.ClientsSeen(p.Graph))
	if a.StepSize != nil {
		return nil
	}
	s, server := placement.MinibatchSetting(p).Prescribing(), a.ServerStep.Value()
	if server < 1 {
		return sdk.Refuse("server_step_size", "the theorem is for a server step of at least 1: give step_size too")
	}
	M, N, K, R := float64(p.Graph.Machines), float64(p.Graph.Clients), float64(p.Graph.LocalSteps), float64(p.Graph.Rounds)
	lambda := s.StrongConvexity()
	step := method.Least(1/(81*s.Constant(sdk.MachineSmoothness)), M/(15*lambda*N), s.Radius()*math.Sqrt(M*K/R)/s.Constant(sdk.NoiseBound))
	a.StepSize = new(sdk.Const(step / (K * server)))
	// The last weight is 1, so that none overflows.
	p.Weights(func(t int) float64 { return sdk.Pow(math.FMA(-lambda/2, step, 1), R-float64(t)/K) })
	p.Prescribe(sdk.Weighted)
	return s.RequireConvex()
}

func (a scaffold) Run(run *sdk.Run) {
	for s := a.start(run); run.NextRound(s.x); {
		a.round(run, s)
	}
}

type state struct {
	x, c, deltaY sdk.Vec
	variates     *sdk.Memory
	// perStep is 1/(Kη).
	perStep sdk.Scalar
}

func (a scaffold) start(run *sdk.Run) *state {
	return &state{run.Start(), run.Zeros(), run.Zeros(), run.NewMemory(), a.StepSize.By(float64(run.Graph.LocalSteps)).Inv()}
}

func (a scaffold) round(run *sdk.Run, s *state) {
	run.Parallel(func(m *sdk.Machines) {
		step := a.StepSize.Neg()
		y, own, correction := m.Receive(s.x), m.Own(s.variates), m.Zeros()
		correction.Set(s.c.By(1), own.By(-1))
		for range m.Steps() {
			y.Add(m.Gradient(y).Times(step), correction.Times(step))
		}
		y.Add(s.x.By(-1))
		own.Add(s.c.By(-1), y.Times(s.perStep.Neg()))
		// The change of its variate follows from that of y, and is counted as the paper sends it.
		m.AverageCodedInto(s.deltaY, y, 2*64*y.Dimension())
	})
	share := float64(run.Graph.Machines) / float64(run.Graph.Clients)
	s.x.AddScaled(a.ServerStep, s.deltaY)
	s.c.Set(s.c.By(1-share), s.deltaY.Times(s.perStep.By(-share)))
}
