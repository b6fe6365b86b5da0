package placement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/optsweep/optsweep/plugins/internal/byhand"
	"github.com/optsweep/optsweep/plugins/placement"
	"github.com/optsweep/optsweep/sdk"
	"github.com/optsweep/optsweep/sdk/sdktest"
)

type params = sdktest.Params

func failure(t *testing.T, graph sdk.Graph, run func(*sdk.Run), words string) {
	t.Helper()
	p := byhand.Open(t, graph, "quadratic", params{"eigenvalues": []float64{1}}, sdk.Plugin{Definitions: []*sdk.Definition{sdk.DefineAlgorithm("impatient", impatient{run})}})
	runs, err := p.TryRun(sdktest.Sweep{Algorithm: "impatient", Settings: []params{{}}})
	if err != nil || runs[0].Err == nil || !strings.Contains(runs[0].Err.Error(), words) {
		t.Errorf("got %v and %+v, want a run that fails with %q", err, runs, words)
	}
}

// impatient claims that it waits for its answers.
type impatient struct{ run func(*sdk.Run) }

func (impatient) Plan(p *sdk.Plan) error { p.AllowDelay(); return nil }
func (a impatient) Run(run *sdk.Run)     { a.run(run) }

func program(steps func(b *placement.Budget, x sdk.Vec)) func(*sdk.Run) {
	return func(run *sdk.Run) {
		x := run.Start()
		placement.Program(run, x, func(b *placement.Budget) {
			for {
				steps(b, x)
			}
		})
	}
}

func TestAnAnswerCannotBeReadEarly(t *testing.T) {
	failure(t, byhand.Delay(9, 3), program(func(b *placement.Budget, x sdk.Vec) { b.Step().Gradient(x) }), "cannot be read at once")
	failure(t, byhand.Delay(9, 3), program(func(b *placement.Budget, x sdk.Vec) {
		m := b.Step()
		m.Arrived()
		m.Ask(x)
	}), "call Ask before Arrived")
	failure(t, byhand.Delay(9, 3), program(func(b *placement.Budget, _ sdk.Vec) {
		m := b.Step()
		m.Arrived()
		m.Arrived()
	}), "arrives only once")
}

func TestAProgramCannotOverspend(t *testing.T) {
	failure(t, sdktest.Intermittent(1, 3, 2), program(func(b *placement.Budget, x sdk.Vec) { b.Step().MeanGradient(x, 2) }), "budget is exceeded")
}

func TestASampleDoesNotPassToAnotherClient(t *testing.T) {
	failure(t, byhand.Federated(5, 1, 1, 2, false), program(func(b *placement.Budget, x sdk.Vec) {
		b.Step().Gradient(x)
		m := b.Step()
		m.GradientOn(m.LastSample(), x)
	}), "where clients are sampled")
}

func TestClientsAreSampledFairly(t *testing.T) {
	const clients, machines, rounds = 6, 4, 1500
	for _, replacement := range []bool{false, true} {
		var seats [machines][clients]float64
		distinct := 0.0
		for _, round := range byhand.Clients(t, byhand.Federated(clients, machines, 1, rounds, replacement)) {
			for machine, client := range round {
				seats[machine][client]++
			}
			if len(slices.Compact(slices.Sorted(slices.Values(round)))) == machines {
				distinct++
			}
		}
		for machine := range seats {
			for client, count := range seats[machine] {
				byhand.Near(t, fmt.Sprintf("client %d's turns on machine %d", client, machine), count, rounds/clients, 0.24) // four standard deviations
			}
		}
		if replacement {
			byhand.Near(t, "the rounds with no client twice", distinct, rounds*5*4*3/216.0, 0.17)
		} else {
			byhand.Near(t, "the rounds with no client twice", distinct, rounds, 0)
		}
	}
}
