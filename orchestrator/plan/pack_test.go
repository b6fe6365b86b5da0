package plan_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/optsweep/optsweep/internal/wire"
	"github.com/optsweep/optsweep/orchestrator/plan"
	"github.com/optsweep/optsweep/results"
)

func tunedSweep(t testing.TB, machines, localSteps, settings, seeds int, more string) *plan.Plan {
	return new(fake).plan(t, fmt.Sprintf(`
seeds = %d
graph "intermittent" {
  machines    = %d
  local_steps = %d
  rounds      = 10
}
problem "quadratic" {}
algorithm "sgd" {
  tune { step_size = geomspace(1e-3, 1, %d) }
  %s
}`, seeds, machines, localSteps, settings, more))
}

type run struct {
	key  results.Key
	seed int64
}

func runsOf(batches ...*plan.Batch) []run {
	var runs []run
	for _, b := range batches {
		for _, failed := range b.Failed("") {
			runs = append(runs, run{failed.Key, failed.Seed})
		}
	}
	return runs
}

func TestBatchesHoldEachMissingRunOnce(t *testing.T) {
	for seed := range 60 {
		draw := func(most, salt int) int { return rapid.IntRange(1, most).Example(100*seed + salt) }
		p := tunedSweep(t, draw(100, 0), draw(10_000, 1), draw(70, 2), draw(100, 3), `grid { output = ["last", "average"] }`)
		stored := func(key results.Key, seed int64) bool { return (int(key[0])+int(seed))%5 < int(key[1])%2*3 }
		missing := map[run]bool{}
		for _, s := range p.Sweep.Settings {
			for _, seed := range p.Sweep.Seeds {
				if !stored(s.Key, seed) {
					missing[run{s.Key, seed}] = true
				}
			}
		}
		equal(t, "missing", p.Missing(stored), len(missing))
		batches := p.Batches(stored, plan.Resources{Workers: draw(20, 4)})
		for _, r := range runsOf(batches...) {
			if !missing[r] {
				t.Fatalf("case %d: a run is stored already, or in two batches", seed)
			}
			delete(missing, r)
		}
		equal(t, "runs left out", len(missing), 0)
		equal(t, "costliest first", slices.IsSortedFunc(batches, func(a, b *plan.Batch) int { return cmp.Compare(b.Cost, a.Cost) }), true)
	}
}

func TestBatchesKeepLanesAndWorkersFull(t *testing.T) {
	for _, c := range []struct {
		name                                           string
		machines, localSteps, settings, seeds, workers int
		want                                           map[string]int
	}{
		{"seeds split first", 500, 200, 16, 2, 2, map[string]int{"16×1 on 1": 2}},
		{"then settings, by sixteen", 500, 200, 40, 1, 3, map[string]int{"16×1 on 1": 2, "8×1 on 1": 1}},
		{"spare cores become threads", 4096, 64, 13, 2, 8, map[string]int{"13×1 on 4": 2}},
		{"the odd batch gets the idle core", 500, 200, 16, 3, 2, map[string]int{"16×1 on 1": 2, "16×1 on 2": 1}},
		{"one machine cannot use threads", 1, 1e6, 16, 1, 2, map[string]int{"8×1 on 1": 2}},
		{"one machine keeps its seeds together", 1, 1e6, 1, 64, 2, map[string]int{"1×32 on 1": 2}},
		{"a long grid keeps its seeds", 1, 1, 4096, 10, 2, map[string]int{"256×5 on 1": 32}},
		{"tiny runs go by the thousand", 1, 1, 100, 1024, 2, map[string]int{"100×32 on 1": 32}},
	} {
		shapes := map[string]int{}
		for _, b := range tunedSweep(t, c.machines, c.localSteps, c.settings, c.seeds, "").Batches(nothingStored, plan.Resources{Workers: c.workers}) {
			shapes[fmt.Sprintf("%d×%d on %d", len(b.Keys), len(b.Wire.Settings[0].Seeds), b.Wire.Threads)]++
		}
		equal(t, c.name, shapes, c.want)
	}
}

func TestRecordsOfABatchFitMemory(t *testing.T) {
	const memory, eachRun = 4096, 11 * 4 * 8
	for _, b := range tunedSweep(t, 1, 1, 20, 20, "").Batches(nothingStored, plan.Resources{Workers: 1, Memory: memory}) {
		if b.Runs()*eachRun > memory {
			t.Fatalf("%d runs in a batch", b.Runs())
		}
	}
}

func TestSplittingKeepsEveryRunInOrder(t *testing.T) {
	whole := tunedSweep(t, 1, 1, 3, 3, "").Batches(nothingStored, plan.Resources{Workers: 1})[0]
	first, second := whole.Split()
	equal(t, "halves", []int{first.Runs(), second.Runs()}, []int{4, 5})
	equal(t, "runs", runsOf(first, second), runsOf(whole))
}

func TestResultsMapBackToRuns(t *testing.T) {
	p := tunedSweep(t, 1, 1, 2, 3, "")
	b := p.Batches(nothingStored, plan.Resources{Workers: 1})[0]
	records := slices.Repeat([]float64{0.5}, 11*4)
	packed := wire.AppendFloats(nil, records...)
	got, err := b.Run(&wire.RunResult{Run: 5, Status: wire.RunResult_DIVERGED, Records: packed})
	equal(t, "error", err, nil)
	equal(t, "run", got, results.Run{Key: p.Sweep.Settings[1].Key, Seed: 2, Status: results.Diverged, Records: records})
	for _, broken := range []*wire.RunResult{
		{Run: 6, Status: wire.RunResult_OK, Records: packed},
		{Run: -1, Status: wire.RunResult_OK, Records: packed},
		{Records: packed},
		{Status: wire.RunResult_OK, Records: packed[8:]},
	} {
		if _, err := b.Run(broken); err == nil {
			t.Errorf("accepted run %d, %s, with %d bytes", broken.Run, broken.Status, len(broken.Records))
		}
	}
}

func TestDealEvensOutCosts(t *testing.T) {
	var batches []*plan.Batch
	for _, cost := range []float64{1, 2, 6, 1, 3, 3, 2} {
		batches = append(batches, &plan.Batch{Cost: cost})
	}
	var totals [3]float64
	for i, part := range plan.Deal(batches, len(totals)) {
		for _, batch := range part {
			totals[i] += batch.Cost
		}
	}
	equal(t, "costs", totals, [3]float64{6, 6, 6})
}
