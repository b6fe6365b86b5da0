package plan

import (
	"cmp"

	"github.com/optsweep/optsweep/results"
)

// How a worker advances runs together.
const (
	vectorLanes = 8
	bestLanes   = 16
	// packedLanes is about how many runs and machines it takes to share out the fixed cost of a step.
	packedLanes = 256
	// steppedMachines is how many machines are stepped together.
	steppedMachines = 16
	// threadedMachines is the fewest machines that two threads can share.
	threadedMachines = 32
)

// Costs, in nanoseconds, that the plugins do not estimate.
const (
	runOverhead    = 2000
	roundOverhead  = 10
	remoteCallCost = 120_000
	// worthwhileStep is the work in a step that dwarfs its fixed cost.
	worthwhileStep = 2000
)

// A tile is some settings that can advance together as lanes, each with the same seeds.
type tile struct {
	job      *job
	settings []*setting
	seeds    []int64
}

func (t *tile) runs() int { return len(t.settings) * len(t.seeds) }

func (t *tile) gradientCost() float64 {
	facts := t.job.problem.Prepared.Facts
	return cmp.Or(max(facts.GradientCost, 0), float64(facts.Dimension))
}

// machines returns how many are at work, which is one for a method that leaves the others idle.
func (t *tile) machines() float64 {
	graph := t.job.instance.Graph
	if t.settings[0].oracleCalls <= float64(graph.Rounds)*float64(graph.LocalSteps) {
		return 1
	}
	return float64(graph.Machines)
}

// halvesStayFull reports whether half of the tile would still keep a core busy at every step.
func (t *tile) halvesStayFull() bool {
	lanes := float64(t.runs()/2) * min(t.machines(), steppedMachines)
	return lanes >= packedLanes || t.job.route.Linked && t.runs() >= 2*vectorLanes && lanes*t.gradientCost() >= worthwhileStep
}

// cost estimates the seconds that the tile takes on one core.
func (t *tile) cost() float64 {
	facts, graph := t.job.problem.Prepared.Facts, t.job.instance.Graph
	gradient := t.gradientCost()
	measure := cmp.Or(max(facts.MeasureCost, 0), gradient)
	fixed := runOverhead + roundOverhead*float64(graph.Rounds) + measure*float64(results.RecordedRounds(graph.Rounds, t.job.Record.Every))
	if !t.job.route.Linked {
		fixed += float64(graph.Rounds*graph.LocalSteps) * remoteCallCost / bestLanes
	}
	perSeed := 0.0
	for _, s := range t.settings {
		perSeed += fixed + gradient*s.oracleCalls
	}
	return perSeed * float64(len(t.seeds)) / 1e9
}

// sizes are what batches are cut to.
type sizes struct {
	// share is one worker's part of all the work, and target what a batch should cost, in seconds.
	share, target float64
	bytes         int64
}

func (s sizes) fits(j *job, runs int) bool {
	each := recordBytes(j.instance.Graph.Rounds, j.Record.Every, len(j.Record.Metrics))
	return runs <= maxBatchRuns && int64(runs)*each <= s.bytes
}

// cut halves a tile until it meets the target or its lanes would start to empty. It goes on past
// that only if the tile would not fit, or would keep one worker busy while the others wait.
func (t *tile) cut(s sizes) []*tile {
	cost, settings, machines := t.cost(), len(t.settings), t.machines()
	tooBig, tooSlow := !s.fits(t.job, t.runs()), cost > 1.01*s.share
	wanted := tooBig || tooSlow || cost > s.target && t.halvesStayFull()

	first, second := *t, *t
	switch {
	// Past packedLanes, settings gain nothing more from sharing a seed, and each would be sent again for every one.
	case wanted && len(t.seeds) > 1 && settings <= packedLanes:
		first.seeds, second.seeds = halve(t.seeds, max(vectorLanes/settings, 1))
	case wanted && settings > bestLanes:
		first.settings, second.settings = halve(t.settings, bestLanes)
	case tooSlow && settings > vectorLanes && machines < threadedMachines, tooBig && settings > 1:
		first.settings, second.settings = halve(t.settings, vectorLanes)
	default:
		return []*tile{t}
	}
	return append(first.cut(s), second.cut(s)...)
}

// halve splits a list of two or more near its middle, at a multiple of unit if it is longer than that.
func halve[T any](list []T, unit int) (first, second []T) {
	at := len(list) / 2
	if len(list) > unit {
		at = max(unit, (at+unit/2)/unit*unit)
	}
	return list[:at:at], list[at:]
}
