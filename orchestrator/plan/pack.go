package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/optsweep/optsweep/internal/wire"
	"github.com/optsweep/optsweep/results"
)

const (
	// batchesPerWorker keeps the idle time at the end small, also when the estimates are poor.
	batchesPerWorker = 16
	// longBatch, in seconds, is worth splitting however much work there is.
	longBatch = 5
	// maxBatchRuns and maxBatchBytes bound what a batch sends back.
	maxBatchRuns  = 4096
	maxBatchBytes = 64 << 20
)

// Stored reports whether a run needs no computing.
type Stored func(key results.Key, seed int64) bool

// Resources are what the batches will run on.
type Resources struct {
	// Workers is the number of batches that run at once, each on one core.
	Workers int
	// Memory is the bytes that one worker may use; 0 for a default.
	Memory int64
}

// Missing counts the runs that are not stored. Runs that share a key count once each.
func (p *Plan) Missing(stored Stored) int {
	missing := 0
	for i := range p.Sweep.Settings {
		for _, seed := range p.Sweep.Seeds {
			if !stored(p.Sweep.Settings[i].Key, seed) {
				missing++
			}
		}
	}
	return missing
}

// A job is the missing runs that may share a batch.
type job struct {
	// cell is any of the job's cells.
	*cell
	tiles []*tile
}

// Batches packs the runs that are not stored, costliest first.
func (p *Plan) Batches(stored Stored, resources Resources) []*Batch {
	jobs, total := p.jobs(stored), 0.0
	for _, j := range jobs {
		for _, t := range j.tiles {
			total += t.cost()
		}
	}
	workers := max(resources.Workers, 1)
	share := total / float64(workers)
	s := sizes{share: share, target: min(share/batchesPerWorker, longBatch), bytes: maxBatchBytes}
	if resources.Memory > 0 {
		s.bytes = min(s.bytes, resources.Memory/4)
	}
	var batches []*Batch
	for _, j := range jobs {
		batches = append(batches, j.pack(s, resources.Memory)...)
	}
	slices.SortStableFunc(batches, func(a, b *Batch) int { return cmp.Compare(b.Cost, a.Cost) })
	shareThreads(batches, workers)
	return batches
}

// jobs finds the missing runs, each key once. Settings of one group that lack the same seeds make a tile.
func (p *Plan) jobs(stored Stored) []*job {
	type jobID struct {
		problem           *Problem
		route             Route
		algorithm, record string
	}
	type tileID struct {
		job            *job
		group, missing string
	}
	var (
		jobs    []*job
		byID    = map[jobID]*job{}
		tiles   = map[tileID]*tile{}
		seen    = map[results.Key]bool{}
		seeds   = p.Sweep.Seeds
		missing = make([]byte, (len(seeds)+7)/8)
	)
	for _, c := range p.cells {
		id := jobID{c.problem, c.route, c.Algorithm.Type, fmt.Sprint(c.Record.Every, c.Record.Metrics)}
		if byID[id] == nil {
			byID[id] = &job{cell: c}
			jobs = append(jobs, byID[id])
		}
		j := byID[id]
		for i := range c.settings {
			s := &c.settings[i]
			if seen[s.key] || !markMissing(missing, s.key, seeds, stored) {
				continue
			}
			seen[s.key] = true
			id := tileID{j, s.group, string(missing)}
			if tiles[id] == nil {
				tiles[id] = &tile{job: j, seeds: marked(missing, seeds)}
				j.tiles = append(j.tiles, tiles[id])
			}
			tiles[id].settings = append(tiles[id].settings, s)
		}
	}
	return jobs
}

// markMissing sets a bit for each seed that is not stored, and reports whether there is one.
func markMissing(bits []byte, key results.Key, seeds []int64, stored Stored) (some bool) {
	clear(bits)
	for i, seed := range seeds {
		if !stored(key, seed) {
			bits[i/8] |= 1 << (i % 8)
			some = true
		}
	}
	return some
}

func marked(bits []byte, seeds []int64) []int64 {
	var chosen []int64
	for i, seed := range seeds {
		if bits[i/8]&(1<<(i%8)) != 0 {
			chosen = append(chosen, seed)
		}
	}
	return chosen
}

// pack cuts a job's tiles to size, and gathers the small ones.
func (j *job) pack(s sizes, memory int64) []*Batch {
	var (
		batches []*Batch
		open    *Batch
		runs    int
	)
	for _, whole := range j.tiles {
		for _, t := range whole.cut(s) {
			if open == nil || open.Cost+t.cost() > s.target || !s.fits(j, runs+t.runs()) {
				open, runs = &Batch{Route: j.route, Wire: &wire.Batch{
					Problem: j.problem.Wire, Algorithm: j.Algorithm.Type,
					RecordEvery: j.Record.Every, Metrics: j.Record.Metrics, Threads: 1, Memory: memory,
				}}, 0
				batches = append(batches, open)
			}
			for _, setting := range t.settings {
				open.Wire.Settings = append(open.Wire.Settings, &wire.Batch_Setting{Params: setting.params, Seeds: t.seeds})
				open.Keys = append(open.Keys, setting.key)
			}
			open.Cost += t.cost()
			runs += t.runs()
		}
	}
	return batches
}

// shareThreads gives the cores that would idle to the batches that run last, if there are few enough
// for that to matter.
func shareThreads(batches []*Batch, workers int) {
	last := batches[len(batches)-len(batches)%workers:]
	if len(batches) > 4*workers {
		return
	}
	for i, b := range last {
		b.Wire.Threads = int32((workers + len(last) - 1 - i) / len(last))
	}
}

// Deal shares batches among n parts of about equal cost, each with its costliest first. The result
// depends on the batches and their order alone. With fewer batches than parts, the last parts are empty.
func Deal(batches []*Batch, n int) [][]*Batch {
	parts, loads := make([][]*Batch, n), make([]float64, n)
	byCost := func(a, b *Batch) int { return cmp.Compare(b.Cost, a.Cost) }
	for _, batch := range slices.SortedStableFunc(slices.Values(batches), byCost) {
		lightest := slices.Index(loads, slices.Min(loads))
		parts[lightest] = append(parts[lightest], batch)
		loads[lightest] += max(batch.Cost, 1e-9)
	}
	return parts
}
