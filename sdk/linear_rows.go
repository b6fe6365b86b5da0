package sdk

import (
	"slices"

	"github.com/optsweep/optsweep/sdk/internal/kernel"
	"github.com/optsweep/optsweep/sdk/internal/stream"
)

// A rowOp pairs rows of a linear model with columns.
type rowOp struct {
	kernel.RowOp
	model  *linearOracle
	sparse bool
}

// set has each repeat picks go with an equal part of the columns.
func (op *rowOp) set(o *linearOracle, columns columns, picks []kernel.Span, repeat int, lanes []float64) *rowOp {
	if op.model != o {
		op.model, op.sparse, op.Values, op.Indices, op.Dim = o, o.Rows.Sparse(), o.Rows.Values, o.Rows.Indices, o.Rows.Dimension
		op.Level = o.levels != nil
	}
	op.Picks, op.Ahead, op.Later, op.Columns, op.Lanes = picks, picks, picks, columns, lanes
	if op.Repeat = repeat; op.Share*len(picks) != len(columns)*repeat { // dividing is slow, and seldom needed
		op.Share = len(columns) * repeat / len(picks)
	}
	return op
}

func (op *rowOp) dot(s *scope) {
	if op.sparse {
		s.SparseDot(&op.RowOp)
	} else {
		s.DenseDot(&op.RowOp)
	}
}

func (op *rowOp) add(s *scope) {
	if op.sparse {
		s.SparseAdd(&op.RowOp)
	} else {
		s.DenseAdd(&op.RowOp)
	}
}

// A lookahead has the rows of the queries to come. Drawing many at once overlaps their cache misses,
// and lets each query prefetch the next one's.
type lookahead struct {
	oracle *linearOracle
	// picks has each stream's row, step after step from first. Its last step is only for
	// prefetching, unless the machines will never reach the one after, which is end.
	picks             []kernel.Span
	first, steps, end int
	// used is how many of the steps have been asked for.
	used int
	// These are room for the random bits of the picks, and for the rows of chosen components.
	words  []uint64
	chosen []kernel.Span
}

// pick returns the query's rows, and those that the next one is likely to need.
func (o *linearOracle) pick(q *Query) (picks, ahead []kernel.Span) {
	a, n := &q.ahead, len(q.keys)
	if q.components != nil {
		picks = cut(&a.chosen, n)
		for i, component := range q.components {
			if picks[i].Row = component; o.Shards != nil {
				picks[i].Row = o.row(q.clients[i/q.streamsPerMachine()], component)
			}
		}
		o.locate(picks)
		return picks, picks
	}
	if a.oracle != o || q.step < a.first || q.step >= a.first+a.steps {
		o.drawAhead(q)
	}
	a.used = q.step - a.first + 1
	rest := a.picks[(a.used-1)*n:]
	return rest[:n], rest[min(n, len(rest)-n):][:n]
}

func (o *linearOracle) drawAhead(q *Query) {
	const mostSteps = 64
	a, s, n, mostPicks := &q.ahead, q.scope, len(q.keys), 256
	if q.taped {
		mostPicks = n * mostSteps
	}
	s.tape.play()
	for _, v := range s.pool[:s.used] {
		if v.form == rankOne {
			v.picks = slices.Clone(v.picks)
		}
	}
	a.oracle, a.first = o, q.step
	a.steps = max(1, min(4*a.used, mostSteps, max(8, mostPicks/n), a.end-q.step))
	drawn := a.steps
	if a.first+a.steps < a.end {
		drawn++
	}
	a.picks = slices.Grow(a.picks[:0], drawn*n)[:drawn*n]

	a.words = slices.Grow(a.words[:0], drawn*n)[:drawn*n]
	for step := range drawn {
		for i, words := 0, a.words[step*n:][:n]; i < n; i++ {
			words[i] = uint64(q.keys[i].At(a.first + step))
		}
	}
	kernel.FirstWords(a.words)
	o.pickRows(q, a.picks, a.words)
	o.locate(a.picks)
}

// pickRows turns the random words of each stream, step after step, into rows.
func (o *linearOracle) pickRows(q *Query, picks []kernel.Span, words []uint64) {
	if o.Shards == nil {
		for i, word := range words {
			picks[i].Row = stream.Below(word, o.Rows.Count)
		}
		return
	}
	streams := q.streamsPerMachine()
	for machine, client := range q.clients {
		members := o.members(client)
		for first := machine * streams; first < len(words); first += len(q.keys) {
			for i := first; i < first+streams; i++ {
				picks[i].Row = int(members[stream.Below(words[i], len(members))])
			}
		}
	}
}
