package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/optsweep/optsweep/orchestrator/plan"
	"github.com/optsweep/optsweep/results"
)

const maxShards = 10_000

// A shard is the value of --shard: part number, counted from 1, of so many. The zero shard is the whole.
type shard struct{ number, of int }

func (s *shard) Type() string { return "I/N" }

func (s *shard) String() string {
	if s.of == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.number, s.of)
}

func (s *shard) Set(text string) error {
	number, of, _ := strings.Cut(text, "/")
	s.number, _ = strconv.Atoi(number)
	s.of, _ = strconv.Atoi(of)
	if s.number < 1 || s.number > s.of || s.of > maxShards {
		return fmt.Errorf("write I/N, with I from 1 to N and N at most %d", maxShards)
	}
	return nil
}

// narrow treats the other shards' runs as stored. The parts depend on the plan alone, not on what
// is stored or on the machine, so shards agree whenever and wherever they start.
func (s *shard) narrow(p *plan.Plan, stored plan.Stored) plan.Stored {
	if s.of == 0 {
		return stored
	}
	type run struct {
		key  results.Key
		seed int64
	}
	mine := map[run]bool{}
	all := p.Batches(nothingStored, plan.Resources{Workers: s.of})
	for _, batch := range plan.Deal(all, s.of)[s.number-1] {
		for key, seed := range batch.Each() {
			mine[run{key, seed}] = true
		}
	}
	return func(key results.Key, seed int64) bool { return !mine[run{key, seed}] || stored(key, seed) }
}

// finishShard says what is left, and fails if one of this shard's runs did.
func (r *runner) finishShard(p *plan.Plan) error {
	fmt.Fprintf(r.out, "Shard %s computed %s. The whole sweep has %s.\n", &r.shard, counted(r.computed, "run"), outcomes(r.runs.Progress(p.Sweep)))
	fmt.Fprintln(r.out, "Once all shards are done, the same command without --shard writes the tables.")
	return failureOf(p.Sweep, r.runs, r.shard.narrow(p, done(r.runs)))
}
