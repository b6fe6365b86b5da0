package sdk

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/optsweep/optsweep/internal/wire"
)

// A batch is runs of one algorithm on one problem and graph.
type batch struct {
	*wire.Batch
	graph    Graph
	instance *Instance
	emit     func(results []*wire.RunResult) error

	// done counts the runs that have ended. Of those under way, running are at round.
	done, running, round atomic.Int64
}

// progress may be called from any goroutine.
func (b *batch) progress(total int) float64 {
	return min(1, (float64(b.done.Load())+float64(b.running.Load()*b.round.Load())/float64(b.graph.Rounds))/float64(total))
}

func (b *batch) run(c *catalog) error {
	var groups [][]job
	number, groupOf := 0, map[string]int{}
	for _, setting := range b.GetSettings() {
		plan, err := c.plan(b.GetAlgorithm(), []byte(setting.GetParams()), b.graph, b.instance.Facts)
		if err != nil {
			return err
		}
		key := plan.group()
		group, known := groupOf[key]
		if !known || b.instance.Adapt != nil {
			group, groups = len(groups), append(groups, nil)
			groupOf[key] = group
		}
		for _, seed := range setting.GetSeeds() {
			groups[group] = append(groups[group], job{number, plan, int(seed)})
			number++
		}
	}
	for _, jobs := range groups {
		if len(jobs) == 0 {
			continue
		}
		if err := b.runGroup(jobs); err != nil {
			return err
		}
	}
	return nil
}

// A group is the runs of a batch that can advance together.
type group struct {
	*batch
	instance *Instance
	packer   packer
	meter    *meter
	adapted  *wire.Adapted
}

func (b *batch) runGroup(jobs []job) error {
	g, plan := &group{batch: b, instance: b.instance}, jobs[0].plan
	if g.instance.Adapt != nil {
		if err := g.adapt(plan); err != nil {
			return g.fail(jobs, err)
		}
	}
	memory := float64(cmp.Or(b.GetMemory(), 1<<30))
	g.packer = packer{
		profile: g.instance.profile, dim: g.instance.Dimension, machines: min(plan.machines(), machineBlock),
		limit:   max(1, int(min(memory/plan.bytes(), float64(cmp.Or(b.GetTesting().GetLanes(), maxLanes))))),
		oneSeed: b.graph.Sampled,
	}
	g.meter = newMeter(g.instance, b.graph.Rounds, max(1, int(b.GetRecordEvery())), len(jobs), b.GetMetrics(), plan.definition.metricNames())
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(a.seed, b.seed) })
	return g.runJobs(jobs)
}

// runJobs halves a pack that panics, until only the runs that cause it fail.
func (g *group) runJobs(jobs []job) error {
	for len(jobs) > 0 {
		p := g.packer.next(jobs)
		var results []*wire.RunResult
		err := catch(func() { results = g.runPack(p) })
		switch half := len(p.jobs) / 2; {
		case err == nil:
			err = g.finish(results)
		case errors.Is(err, seedsBranch) && !g.packer.oneSeed:
			g.packer.oneSeed = true
			continue
		case errors.Is(err, tilesTooSmall):
			g.packer.taped = true
			continue
		case errors.Is(err, errOracleLost):
		case half == 0:
			err = g.fail(p.jobs, err)
		default:
			if err = g.runJobs(p.jobs[:half]); err == nil {
				err = g.runJobs(p.jobs[half:])
			}
		}
		if err != nil {
			return err
		}
		jobs = jobs[len(p.jobs):]
	}
	return nil
}

func (b *batch) finish(results []*wire.RunResult) error {
	b.running.Store(0)
	b.done.Add(int64(len(results)))
	return b.emit(results)
}

func (b *batch) fail(jobs []job, cause error) error {
	var results []*wire.RunResult
	for _, j := range jobs {
		results = append(results, &wire.RunResult{Run: int64(j.number), Status: wire.RunResult_FAILED, Error: strings.ToValidUTF8(cause.Error(), "�")})
	}
	return b.finish(results)
}

func (g *group) runPack(p pack) []*wire.RunResult {
	began := time.Now()
	g.round.Store(0)
	g.running.Store(int64(len(p.jobs)))
	e, run := g.newEngine(g.instance, p, g.meter)
	if g.meter.watching {
		e.watch = e.recorder.watchPoints
	}
	run()
	e.recorder.flush(&g.meter.outputs)
	e.recorder.flush(&g.meter.iterates)

	seconds := time.Since(began).Seconds() / float64(len(p.jobs))
	results := make([]*wire.RunResult, len(p.jobs))
	for i, j := range p.jobs {
		result := &wire.RunResult{Run: int64(j.number), Seconds: seconds, Adapted: g.adapted}
		var err error
		if result.Status, err = e.recorder.finish(i); err != nil {
			result.Error = err.Error()
		} else {
			values := e.recorder.runs[i].values
			result.Records = wire.AppendFloats(make([]byte, 0, 8*len(values)), values...)
		}
		results[i] = result
	}
	return results
}

// newEngine lays out a pack's lanes. The function runs it to the graph's last round.
func (b *batch) newEngine(in *Instance, p pack, m *meter) (*engine, func() *Run) {
	lanes := p.lanes()
	tile := func(taped bool) int { return min(b.tile(in, len(lanes), taped), p.jobs[0].plan.machines()) }
	e := &engine{
		layout: newLayout(in.Dimension, p.width, len(lanes), tile(p.taped)), graph: b.graph, instance: in,
		taped: p.taped, mayTape: in.profile.sharesRows && tile(true) > tile(p.taped),
		workers: make([]*Machines, max(1, b.GetThreads())), recorder: m.newRecorder(lanes), progress: &b.round,
	}
	e.eager = b.GetTesting().GetEager()
	e.seeds, e.share = p.streams(lanes)
	for run, j := range p.jobs {
		e.recorder.runs[run].seed = j.seed
	}

	packing := packing{layout: e.layout, localSteps: b.graph.LocalSteps}
	var plans []*Plan
	for _, i := range lanes {
		setting := slices.Index(plans, p.jobs[i].plan)
		if setting < 0 {
			setting, plans = len(plans), append(plans, p.jobs[i].plan)
		}
		packing.settings = append(packing.settings, setting)
	}
	return e, func() *Run {
		r := e.newRun()
		packing.execute(r, plans)
		for e.round < b.graph.Rounds {
			e.startRound()
			e.endRound(r.iterate, r.output)
		}
		return r
	}
}

// tile returns the most machines to step together.
func (b *batch) tile(in *Instance, lanes int, taped bool) int {
	const callBytes = 64 << 20
	fit := in.profile.cacheBudget() / (8 * in.Dimension * lanes)
	// Past a block, more machines only serve to fill lanes, and each thread should have its share.
	share := b.graph.Machines / (2 * max(1, int(b.GetThreads())))
	most := max(machineBlock, min(maxLanes/lanes, share))
	tile := max(1, min(fit, most))
	if taped {
		tile = max(tile, min(2*machineBlock, secondLevelCache/(8*in.Dimension*lanes), max(machineBlock, share)))
	}
	if tile > machineBlock {
		tile -= tile % machineBlock
	}
	if in.profile.remote {
		tile = max(1, min(callBytes/(8*in.Dimension), 1<<16)/lanes)
	}
	return cmp.Or(int(b.GetTesting().GetMachines()), tile)
}
