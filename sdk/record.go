package sdk

import (
	"fmt"
	"math"
	"slices"

	"github.com/optsweep/optsweep/internal/wire"
)

// The columns of a run's records that come before its metrics.
const (
	callsColumn = iota
	bitsColumn
	firstMetric
)

// A recorder notes when each run diverges, and fills in its records.
type recorder struct {
	*meter
	runs []recorded
	// lanes has the run of each.
	lanes []int
	// next is the record that is to be filled next.
	next int
	// checked is the output that was last found finite in the runs that have not diverged.
	checked *vector
	zeros   columns
	// own has the present value of each metric that is not measured at the output.
	own map[string]Scalar
	consensus
}

// recorded is one run's outcome.
type recorded struct {
	// values has one column after another.
	values []float64
	lane   int
	seed   int
	// diverged is the first record at or after the round in which it diverged, or else their number.
	diverged int
}

// newRecorder takes the run of each lane.
func (m *meter) newRecorder(lanes []int) *recorder {
	runs := lanes[len(lanes)-1] + 1
	r := &recorder{meter: m, lanes: lanes, runs: make([]recorded, runs), own: map[string]Scalar{}}
	m.outputs.reset()
	m.iterates.reset()
	size := (firstMetric + len(m.metrics)) * m.records
	values := make([]float64, runs*size)
	fill(values, math.NaN())
	for lane, run := range lanes {
		r.runs[run] = recorded{values: values[run*size:][:size], lane: lane, diverged: m.records}
	}
	return r
}

func (r *recorder) column(run, column int) []float64 {
	return r.runs[run].values[column*r.records:][:r.records]
}

func (r *recorder) set(metric string, value Scalar) {
	if !slices.Contains(r.declared, metric) {
		fail("the algorithm records the metric %q, which its definition does not declare: add .Metric(%[1]q, doc)", metric)
	}
	r.own[metric] = value
}

func (r *recorder) endRound(e *engine, output *vector) {
	// An update in place cannot mend a value that is not finite, so the check waits for a record or
	// for another kind of write. Only a write that replaces every such value goes unnoticed.
	due := r.isRecorded(e.round)
	if !due && output == r.checked && !output.rewritten {
		return
	}
	value := output.peek()
	r.checked, output.rewritten = output, false
	if due {
		r.record(e, value)
	} else {
		r.checkFinite(value)
	}
	if len(r.own) > 0 {
		delete(r.own, wire.ConsensusError)
	}
}

// checkFinite multiplies the output with zero, which gives NaN unless it is finite.
func (r *recorder) checkFinite(output value) {
	s := output.scope
	if r.zeros == nil {
		r.zeros = slices.Repeat(s.newColumns(1), s.groups)
	}
	s.scratchUsed = 0
	products := s.newScratch()
	s.Dot(products, r.zeros, output.columns, s.dim)
	for lane, run := range r.lanes {
		if products[lane]*output.scale[lane] != 0 {
			r.runs[run].diverged = min(r.runs[run].diverged, r.next)
		}
	}
}

func (r *recorder) record(e *engine, output value) {
	for run := range r.runs {
		r.column(run, callsColumn)[r.next] = float64(e.calls)
		r.column(run, bitsColumn)[r.next] = float64(e.bits)
		if r.runs[run].diverged == r.records && !r.take(&r.outputs, output, 0, run) {
			r.runs[run].diverged = r.next
		}
	}
	for i, metric := range r.metrics {
		if value, ok := r.own[metric]; ok || metric == wire.ConsensusError {
			for run := range r.runs {
				r.column(run, firstMetric+i)[r.next] = orInf(value.at(r.runs[run].lane))
			}
		}
	}
	r.next++
}

func orInf(value float64) float64 {
	if math.IsNaN(value) {
		return math.Inf(1)
	}
	return value
}

// take queues a run's lane of v, on the machine whose lanes begin at first, to be measured. It
// reports whether that is finite.
func (r *recorder) take(p *probe, v value, first, run int) bool {
	lane := first + r.runs[run].lane
	p.points.seeds[p.count] = r.runs[run].seed
	if !p.add(v.lane(v.columns, lane), v.width, v.scale[lane]) {
		return false
	}
	if p.targets = append(p.targets, target{run, r.next}); p.full() {
		r.flush(p)
	}
	return true
}

// watchPoints takes in query points or iterates for min_iterate_grad_norm_sq.
func (r *recorder) watchPoints(s *scope, x *vector) {
	points := x.peek()
	for first := 0; first < points.count(); first += s.lanes {
		for run := range r.runs {
			r.take(&r.iterates, points, first, run)
		}
	}
}

func (r *recorder) flush(p *probe) {
	if len(p.targets) == 0 {
		return
	}
	values := p.read(p.metrics)
	for i, metric := range r.metrics {
		source := slices.Index(p.metrics, measuredAs(r.instance, metric))
		if p == &r.iterates {
			source = slices.Index([]string{wire.MinIterateGradNormSq}, metric)
		}
		if source < 0 || !r.has[i] {
			continue
		}
		for point, t := range p.targets {
			if cell, value := &r.column(t.run, firstMetric+i)[t.record], orInf(values[source][point]); !(*cell < value) {
				*cell = value
			}
		}
	}
	p.targets = p.targets[:0]
}

// finish turns what was measured into the metrics, and returns the run's status.
func (r *recorder) finish(run int) (wire.RunResult_Status, error) {
	diverged := r.runs[run].diverged
	for i, metric := range r.metrics {
		column := r.column(run, firstMetric+i)
		if !r.has[i] {
			fill(column, math.NaN())
			continue
		}
		if err := r.derive(metric, column[:diverged]); err != nil {
			return wire.RunResult_FAILED, err
		}
		fill(column[diverged:], math.Inf(1))
	}
	if diverged < r.records {
		return wire.RunResult_DIVERGED, nil
	}
	return wire.RunResult_OK, nil
}

func (r *recorder) derive(metric string, column []float64) error {
	if r.instance.Metrics[metric] != nil {
		return nil
	}
	optimum, known := r.instance.Constants[Optimum]
	for i, value := range column {
		switch metric {
		case wire.GradNorm:
			column[i] = math.Sqrt(value)
		case wire.MinIterateGradNormSq:
			column[i] = min(orInf(value), orInf(column[max(0, i-1)]))
		case wire.Loss, wire.Suboptimality:
			if slack := float64(1e-9 * (math.Abs(optimum) + r.instance.Constants[InitialGap])); known && value < optimum-slack-1e-300 {
				return fmt.Errorf("the loss %.12g is below the problem's optimum %.12g, so that optimum is wrong", value, optimum)
			}
			if metric == wire.Suboptimality {
				column[i] = max(0, value-optimum)
			}
		}
	}
	return nil
}
