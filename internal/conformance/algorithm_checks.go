package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/optsweep/optsweep/internal/wire"
)

var algorithmChecks = []struct {
	name string
	run  func(*bench) error
}{
	{"rerun", (*bench).checkRerun},
	{"lanes", (*bench).checkLanes},
	{"budget", (*bench).checkBudget},
	{"isolation", (*bench).checkIsolation},
	{"eager", (*bench).checkEager},
	{"convergence", (*bench).checkConvergence},
}

// compare runs a short batch on each form of the trial problem, and again after each change to it.
func (b *bench) compare(tolerance float64, remedy string, changes ...func(*trial)) error {
	for _, form := range []string{easy, dense, sparse} {
		t, err := b.batch(form, b.shortRounds())
		if err != nil {
			return err
		}
		if tolerance > 0 {
			t.Settings = t.Settings[:min(len(t.Settings), 2)] // large steps magnify rounding errors
		}
		want, err := b.run(t)
		if err != nil {
			return err
		}
		for _, change := range changes {
			change(t)
			got, err := b.run(t)
			if err != nil {
				return err
			}
			if err := differ(t, want, got, tolerance); err != nil {
				return fmt.Errorf("%w; %s", err, remedy)
			}
		}
	}
	return nil
}

func differ(t *trial, want, got []run, tolerance float64) error {
	names := append([]string{"oracle_calls", "bits_sent"}, t.GetMetrics()...)
	for i := range want {
		for column, values := range want[i].columns {
			for round, a := range values {
				b := got[i].columns[column][round]
				if cmp.Compare(a, b) != 0 && !(math.Abs(a-b) <= tolerance*max(1, min(math.Abs(a), math.Abs(b)))) {
					return fmt.Errorf("%s has %s %v in round %d, and then %v", want[i].name, names[column], a, round, b)
				}
			}
		}
	}
	return nil
}

func (b *bench) checkRerun() error {
	return b.compare(0, "a run must give the same bits again: take randomness only from the SDK, and keep nothing in package variables", func(*trial) {})
}

// checkLanes puts a step size that decays beside the constant ones, where the algorithm takes that.
func (b *bench) checkLanes() error {
	mixed := *b
	if slices.ContainsFunc(b.Declared.GetAttributes(), func(a *wire.Attribute) bool {
		return a.GetName() == stepSize && slices.Contains(a.GetKinds(), wire.Attribute_SCHEDULE)
	}) {
		decaying := map[string]any{}
		maps.Copy(decaying, b.settings()[0])
		decaying[stepSize] = map[string]any{"schedule": "polynomial_decay", "a": 0.1, "b": 1, "theta": 0.5}
		mixed.Settings = append([]map[string]any{decaying}, b.settings()...)
	}
	return mixed.compare(0, "a run must not depend on those beside it: let no number leave Edit, Map or Reduce but through their results",
		func(t *trial) { t.Testing.Lanes = 1 }, func(t *trial) { t.Testing.Lanes = 8 })
}

func (b *bench) checkEager() error {
	return b.compare(1e-12, "the result must not hang on rounding errors, which differ when vectors are computed eagerly",
		func(t *trial) { t.Testing.Eager = true })
}

// watched returns one run whose every query goes to the spy. That is slow, so its graph is small.
func (b *bench) watched() (*trial, error) {
	small := *b
	small.graph = proto.CloneOf(b.graph)
	small.graph.Machines = min(small.graph.Machines, 3)
	t, err := small.batch(easy, b.shortRounds())
	if err != nil {
		return nil, err
	}
	t.Settings, t.OracleSocket = t.Settings[:1], b.spy.socket
	t.Settings[0].Seeds = []int64{0}
	return t, nil
}

// watch returns the queries of a watched run round by round, as its own count of oracle calls divides them.
func (b *bench) watch(t *trial, tamper func(call int, client int64) bool) ([][]query, error) {
	b.spy.begin(tamper)
	runs, err := b.run(t)
	queries := b.spy.end()
	if err != nil {
		return nil, err
	}
	calls := runs[0].columns[callsColumn]
	if reported := calls[len(calls)-1]; reported != float64(len(queries)) || calls[0] != 0 || !slices.IsSorted(calls) {
		return nil, fmt.Errorf("%s made %d oracle calls, and reported %v by round", runs[0].name, len(queries), calls)
	}
	rounds := make([][]query, len(calls)-1)
	for r := range rounds {
		rounds[r] = queries[int(calls[r]):int(calls[r+1])]
	}
	return rounds, nil
}

func (b *bench) checkBudget() error {
	t, err := b.watched()
	if err != nil {
		return err
	}
	rounds, err := b.watch(t, nil)
	if err != nil {
		return err
	}
	total := 0
	for r, queries := range rounds {
		counts := map[int64]int64{}
		for _, q := range queries {
			if counts[q.client]++; counts[q.client] > b.graph.GetLocalSteps() || int64(len(counts)) > t.GetProblem().GetGraph().GetMachines() {
				return fmt.Errorf("the queries of round %d, by client, reach %v, which is over the graph's budget", r+1, counts)
			}
		}
		total += len(queries)
	}
	if declared := t.resolved[0].GetOracleCalls(); float64(total) > declared {
		return fmt.Errorf("it made %d oracle calls, and declared at most %v: mend Plan.Calls", total, declared)
	}
	return nil
}

const isolationRemedy = "machines may share only what they send: their work must change no variable outside itself"

func (b *bench) checkIsolation() error {
	if b.graph.GetMachines() == 1 {
		return nil
	}
	if err := b.checkQueriesApart(); err != nil {
		return err
	}
	return b.compare(0, "it matters how many machines are stepped together, but "+isolationRemedy,
		func(t *trial) { t.Testing.Machines = 1 }, func(t *trial) { t.Testing.Machines, t.Threads = 2, 2 })
}

// checkQueriesApart alters the answers that one machine gets in a round. No other can know of that
// before the round is over.
func (b *bench) checkQueriesApart() error {
	t, err := b.watched()
	if err != nil {
		return err
	}
	t.Testing.Machines = 1 // each then works after the last has had its answers
	rounds, err := b.watch(t, nil)
	if err != nil {
		return err
	}
	for _, r := range []int{0, len(rounds) / 2} {
		if len(rounds[r]) == 0 {
			continue
		}
		first, altered := len(slices.Concat(rounds[:r]...)), rounds[r][0].client
		again, err := b.watch(t, func(call int, client int64) bool { return call >= first && client == altered })
		if err != nil {
			return err
		}
		others := func(queries []query) []query {
			return slices.DeleteFunc(slices.Clone(queries), func(q query) bool { return q.client == altered })
		}
		if !slices.Equal(others(rounds[r]), others(again[r])) {
			return fmt.Errorf("in round %d, the other machines' queries changed with the answers that client %d got; %s", r+1, altered, isolationRemedy)
		}
	}
	return nil
}

func (b *bench) checkConvergence() error {
	const (
		queries = 2000
		share   = 0.01 // of the initial gap, which leaves room for a method that reaches only a neighbourhood
	)
	rounds := queries / b.graph.GetLocalSteps()
	t, err := b.batch(easy, rounds)
	if err != nil {
		return err
	}
	t.RecordEvery = rounds
	least := math.Inf(1)
	for _, setting := range t.GetSettings() {
		t.Settings = []*wire.Batch_Setting{setting}
		runs, err := b.run(t)
		if err != nil {
			return err
		}
		left := 0.0
		for _, r := range runs {
			left += r.columns[lossColumn][1] / r.columns[lossColumn][0] / float64(len(runs)) // F* is 0
		}
		if left <= share {
			return nil
		}
		least = min(least, left)
	}
	return fmt.Errorf("after %d rounds on a quadratic of condition number 2 with slight noise, its best setting leaves %.3g of the initial gap, and should leave under %v",
		rounds, least, share)
}
