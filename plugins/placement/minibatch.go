package placement

import (
	"github.com/optsweep/optsweep/plugins/method"
	"github.com/optsweep/optsweep/sdk"
)

// Minibatch makes one update a round, on the mean of all M·K gradients at its query point.
type Minibatch[M method.Method] struct{ Method M }

// MinibatchSetting is what a method sees on the server.
func MinibatchSetting(p *sdk.Plan) method.Setting {
	return method.Setting{Plan: p, Steps: p.Graph.Rounds, Machines: p.Graph.Machines, Queries: p.Graph.LocalSteps}
}

// Plan implements [sdk.Planner].
func (a *Minibatch[M]) Plan(p *sdk.Plan) error { return plan(&a.Method, MinibatchSetting(p)) }

// Run implements [sdk.Algorithm].
func (a Minibatch[M]) Run(run *sdk.Run) { runOnServer(run, a.Method, run.Graph.LocalSteps) }

// ThumbTwiddling is Minibatch with only one gradient from each machine.
type ThumbTwiddling[M method.Method] struct{ Method M }

// Plan implements [sdk.Planner].
func (a *ThumbTwiddling[M]) Plan(p *sdk.Plan) error {
	s := MinibatchSetting(p)
	s.Queries = 1
	return plan(&a.Method, s)
}

// Run implements [sdk.Algorithm].
func (a ThumbTwiddling[M]) Run(run *sdk.Run) { runOnServer(run, a.Method, 1) }

func runOnServer[M method.Method](run *sdk.Run, m M, queries int) {
	state := start(&m, run)
	var g, x sdk.Vec
	work := func(m *sdk.Machines) { m.AverageInto(g, m.MeanGradient(x, queries)) }
	o := &server{run: run, estimate: func(into, at sdk.Vec) {
		g, x = into, at
		run.Parallel(work)
	}}
	for run.NextRound(state[0]) {
		o.used = 0
		m.Update(state, run.Round(), o)
	}
}

// A server is the oracle of a method that runs outside the machines.
type server struct {
	run *sdk.Run
	// estimate spends the graph's budget to set g to a gradient at x.
	estimate func(g, x sdk.Vec)
	scratch  []sdk.Vec
	used     int
}

func (s *server) take() sdk.Vec {
	if s.used == len(s.scratch) {
		s.scratch = append(s.scratch, s.run.Zeros())
	}
	s.used++
	return s.scratch[s.used-1]
}

func (s *server) Zeros() sdk.Vec {
	zeros := s.take()
	zeros.Set()
	return zeros
}

func (s *server) Gradient(x sdk.Vec) sdk.Vec {
	g := s.take()
	s.estimate(g, x)
	return g
}
