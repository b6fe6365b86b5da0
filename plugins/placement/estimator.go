package placement

import (
	"slices"

	"github.com/optsweep/optsweep/plugins/method"
	"github.com/optsweep/optsweep/sdk"
)

// An Estimator gives a [Program] the gradients that variance reduction is made of. Its batch is one
// query of the first machine, or a whole round of all.
type Estimator struct {
	budget      *Budget
	run         *sdk.Run
	inRounds    bool
	mean, other sdk.Vec
}

// NewEstimator returns an estimator that spends the budget.
func NewEstimator(run *sdk.Run, b *Budget, inRounds bool) *Estimator {
	return &Estimator{b, run, inRounds, run.Zeros(), run.Zeros()}
}

// InRounds reports whether an update in the setting takes more than one query.
func InRounds(s method.Setting) bool { return s.Machines > 1 || s.Queries > 1 }

// RequireRepeats refuses a setting in which one sample cannot be asked for at two points.
func RequireRepeats(s method.Setting) error {
	switch {
	case s.Problem.Unrepeatable:
		return sdk.Refuse("", "this method asks for one sample at two points, which this problem's oracle does not allow: "+
			"use a problem that does, such as smooth_carmon_chain, or keep this method to those with `problems`")
	case s.Queries == 1:
		return RequireSameClients(s.Plan)
	}
	return nil
}

// RequireSameClients refuses a graph that samples its clients.
func RequireSameClients(p *sdk.Plan) error {
	if p.Graph.Sampled {
		return sdk.Refuse("", "this method comes back to a sample in a later round, and the graph draws new clients in each: "+
			"remove the graph's clients, or keep this method to other graphs with `graphs`")
	}
	return nil
}

func (e *Estimator) queries() int {
	if e.inRounds {
		return e.run.Graph.LocalSteps
	}
	return 1
}

// addRound adds to v the weight times the mean of the machines' answers.
func (e *Estimator) addRound(v sdk.Vec, weight float64, answer func(m *sdk.Machines) sdk.Vec) {
	e.budget.Round(func(m *sdk.Machines) { m.AverageInto(e.mean, answer(m)) })
	v.Add(e.mean.By(weight))
}

// AddFresh adds to v the weight times the mean of a fresh batch of gradients at x.
func (e *Estimator) AddFresh(v sdk.Vec, weight float64, x sdk.Vec) {
	if e.inRounds {
		e.addRound(v, weight, func(m *sdk.Machines) sdk.Vec { return m.MeanGradient(x, e.queries()) })
	} else {
		v.Add(e.budget.Step().Gradient(x).By(weight))
	}
}

func (e *Estimator) addAgain(v sdk.Vec, weight float64, x sdk.Vec) {
	if e.inRounds {
		e.addRound(v, weight, func(m *sdk.Machines) sdk.Vec { return again(m, x) })
	} else {
		v.Add(again(e.budget.Step(), x).By(weight))
	}
}

func again(m *sdk.Machines, x sdk.Vec) sdk.Vec { return m.GradientOn(m.LastSample(), x) }

// Component returns the i-th component of the first machine's finite sum.
func Component(m *sdk.Machines, i int) sdk.Sample { return m.Choose(func(_, _ int) int { return i }) }

// AddDifference adds to v the weight times the mean of g(x; z) − g(before; z). That takes ⌊K/2⌋ fresh
// samples on each machine, or two batches if a batch has one query.
func (e *Estimator) AddDifference(v sdk.Vec, weight float64, x, before sdk.Vec) {
	pairs := e.queries() / 2
	if pairs == 0 {
		e.AddFresh(v, weight, x)
		e.addAgain(v, -weight, before)
		return
	}
	e.addRound(v, weight/float64(pairs), func(m *sdk.Machines) sdk.Vec {
		sum := m.Zeros()
		AddPairs(m, pairs, sum, x, sum, before)
		return sum
	})
}

// AddPair is like AddDifference, and keeps the two terms apart: it adds the mean of g(x; z) to v, and
// subtracts that of g(before; z) from w.
func (e *Estimator) AddPair(v, x, w, before sdk.Vec) {
	pairs := e.queries() / 2
	if pairs == 0 {
		e.AddFresh(v, 1, x)
		e.addAgain(w, -1, before)
		return
	}
	e.addRound(v, 1/float64(pairs), func(m *sdk.Machines) sdk.Vec {
		now, then := m.Zeros(), m.Zeros()
		AddPairs(m, pairs, now, x, then, before)
		m.AverageInto(e.other, then)
		return now
	})
	w.Add(e.other.By(1 / float64(pairs)))
}

// AddPairs adds g(x; z) to v and subtracts g(before; z) from w, for each of n fresh samples z.
func AddPairs(m *sdk.Machines, n int, v, x, w, before sdk.Vec) {
	for range m.Repeat(n) {
		v.Add(m.Gradient(x).By(1))
		w.Add(again(m, before).By(-1))
	}
}

// stride is how many machines share one finite sum. A machine's j-th component is j·stride plus its
// number mod stride.
func stride(g sdk.Graph, problem sdk.Facts) int {
	if problem.Heterogeneous {
		return 1
	}
	return g.Machines
}

// FullQueries returns how many queries the full gradient of a finite sum takes on each machine.
func FullQueries(g sdk.Graph, problem sdk.Facts) int {
	return (slices.Max(problem.Components)-1)/stride(g, problem) + 1
}

// AddFull adds ∇F(x) to v, from every component of a finite sum.
func (e *Estimator) AddFull(v, x sdk.Vec) {
	graph, problem := e.run.Graph, e.run.Problem
	if !e.inRounds {
		for i, n := 0, problem.ComponentsOf(0); i < n; i++ {
			m := e.budget.Step()
			v.Add(m.GradientOn(Component(m, i), x).By(1 / float64(n)))
		}
		return
	}
	stride, most := stride(graph, problem), FullQueries(graph, problem)
	for first := 0; first < most; first += graph.LocalSteps {
		e.addRound(v, 1, func(m *sdk.Machines) sdk.Vec {
			sum, j := m.Zeros(), first
			for range m.Repeat(min(most-first, graph.LocalSteps)) {
				// A machine that has run out asks for its last component again, and gives it no weight.
				i := m.Choose(func(machine, n int) int { return min(j*stride+machine%stride, n-1) })
				sum.AddScaled(m.PerMachine(func(machine, client int) float64 {
					if n := problem.ComponentsOf(client); j*stride+machine%stride < n {
						return float64(stride) / float64(n)
					}
					return 0
				}), m.GradientOn(i, x))
				j++
			}
			return sum
		})
	}
}
