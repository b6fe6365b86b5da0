package sdk

import (
	"slices"

	"github.com/optsweep/optsweep/sdk/internal/kernel"
	"github.com/optsweep/optsweep/sdk/internal/largest"
)

// A form is how a vector's value is held. All but the first are shortcuts, which load undoes.
type form uint8

const (
	stored  form = iota
	blank        // zero, whatever its columns hold
	scaled       // scale × columns, so that shrinking it does not touch every coordinate
	mixed        // weights × the columns of the scope's mixture
	rankOne      // numbers × a row of data + l2 × point, with no columns: a linear model's gradient
	slope        // a diagonal's gradient at point, with no columns
)

// A vector is the storage behind a Vec.
type vector struct {
	scope   *scope
	columns [][]float64
	// adjacent is how many of the first columns lie end to end, and can be treated as one.
	adjacent int
	numbers  []float64
	// scale repeats, if all machines have the same.
	scale []float64
	form  form
	// epoch counts the times that the pool has taken the vector back, which outdates its Vecs.
	epoch uint32
	place int // in the pool
	// owned is the pool's storage. The columns are loaned instead if the vector is borrowed.
	owned, loaned [][]float64
	borrowed      bool
	readOnly      bool
	lasting       bool
	// rewritten is set by a write that could replace a value that is not finite by one that is.
	rewritten bool

	point    *vector
	model    *linearOracle
	picks    []kernel.Span
	diagonal *Diagonal
	tilt     Scalar
	ridge    []ridge
	weights  *weights
	copying  copying
}

// isFormula reports whether v is a gradient that has not been written out.
func (v *vector) isFormula() bool { return v.form >= rankOne }

// A scope is where vector operations happen: on the server, or on a tile of machines. One
// goroutine uses it at a time.
type scope struct {
	*layout
	// n is the number of columns in use.
	n int
	// server is set for the scope whose vectors every machine can read. It is frozen while they do.
	server, frozen bool

	pool []*vector
	used int
	// stepBegan is how many were in use when the present local step began, or betweenSteps.
	stepBegan int
	// dependents are the live formulas whose value needs their point.
	dependents []*vector
	// rescaled are the server's vectors that may be in the scaled form.
	rescaled []*vector
	updater
	// mixture is set if the problem's rows are sparse enough for one.
	mixture *mixture
	// patcher is set for machines that touch few coordinates in a round.
	patcher  *patcher
	rowRoom  rowRoom
	selector *largest.Selector

	// Most oracles have a few constants, which a list finds sooner than a map.
	firstConstants []knownConstant
	constants      map[*float64]*vector
	unit           *vector
	// narrowed has the scopes of [Points.Narrow] by their dimension. In those, leading is set.
	narrowed map[int]narrowScope
	leading  bool
}

type knownConstant struct {
	address *float64
	v       *vector
}

const betweenSteps = -1

func newScope(l *layout) *scope {
	s := &scope{layout: l, n: l.groups, stepBegan: betweenSteps, constants: map[*float64]*vector{}}
	s.tape.s = s
	return s
}

// count is the number of lanes in use, and padded the same in whole blocks.
func (s *scope) count() int  { return s.n * s.width }
func (s *scope) padded() int { return kernel.Pad(s.n * s.width) }

func (v *vector) handle() Vec { return Vec{v, v.epoch} }

// lasting returns a server's vector of zeros that never expires.
func (s *scope) lasting() Vec {
	return (&vector{scope: s, columns: s.newShared(), adjacent: s.adjacent(s.groups), lasting: true}).handle()
}

// take returns a blank vector from the pool.
func (s *scope) take() *vector {
	if s.used == len(s.pool) {
		s.pool = append(s.pool, &vector{scope: s, place: s.used})
	}
	v := s.pool[s.used]
	s.used++
	if v.borrowed {
		v.columns, v.adjacent, v.borrowed, v.readOnly = v.owned, s.adjacent(len(v.owned)), false, false
	}
	v.form = blank
	return v
}

// borrow returns a vector from the pool whose columns are kept elsewhere, n in each place.
func (s *scope) borrow(n int, place func(i int) columns) *vector {
	v := s.take()
	v.loaned = slices.Grow(v.loaned[:0], s.n)[:s.n]
	v.columns, v.adjacent, v.borrowed, v.form, v.copying.origin = v.loaned, 1, true, stored, nil
	for i := 0; i*n < s.n; i++ {
		for c, column := range place(i)[:n] {
			v.columns[i*n+c] = column
		}
	}
	return v
}

// retire finishes the work that waited on the vectors taken since mark. They can be read no more.
func (s *scope) retire(mark int) {
	for len(s.dependents) > 0 && s.dependents[len(s.dependents)-1].place >= mark {
		s.dependents = s.dependents[:len(s.dependents)-1]
	}
	s.resolve()
}

// release gives the pool back the vectors taken since mark.
func (s *scope) release(mark int) {
	if s.retire(mark); s.mixture != nil {
		s.mixture.release(mark)
	}
	if s.tape.open != nil && s.tape.open.place >= mark {
		s.tape.open = nil
	}
	for _, v := range s.pool[mark:s.used] {
		v.epoch++
	}
	s.used = mark
}

// allocate gets v's columns ready to be written whole. A formula may never need any.
func (v *vector) allocate() {
	if v.copying.origin = nil; v.columns == nil {
		v.allocateColumns()
	}
}

func (v *vector) allocateColumns() {
	v.owned = v.scope.newColumns(v.scope.groups * v.scope.tile)
	v.columns, v.adjacent = v.owned, v.scope.adjacent(len(v.owned))
}

func (v *vector) allocateNumbers() []float64 {
	if v.numbers == nil {
		v.numbers = v.scope.newNumbers()
	}
	return v.numbers
}

// load brings a vector to the stored form. Its scope must have no pending write.
func (v *vector) load() {
	if v.form != stored {
		v.store()
	}
}

// readyPoint is load for a query, which can read any form that has columns.
func (v *vector) readyPoint() {
	if v.form == blank || v.form >= rankOne {
		v.store()
	}
}

func (v *vector) store() {
	s := v.scope
	switch s.tape.interrupt(); v.form {
	case blank:
		v.allocate()
		if v.adjacent >= s.n {
			clear(s.flat(v))
		} else {
			for _, column := range v.columns[:s.n] {
				clear(column)
			}
		}
		v.form = stored
	case mixed:
		s.mixture.store(v)
	case scaled:
		s.sort(appendTerm(s.whole[:0], v, 1, nil))
		s.write(v)
	case slope:
		s.writeSlope(v, nil, &term{v: v, k: 1})
	case rankOne:
		g := &s.spare
		g.form, g.model, g.point, g.picks, g.numbers, g.ridge = rankOne, v.model, v.point, v.picks, v.numbers, v.ridge
		s.sort(appendTerm(s.whole[:0], g, 1, nil))
		s.write(v)
	}
}

// A value is a vector as scale × columns, to be read at once.
type value struct {
	*scope
	// vector is the one whose columns they are, if any.
	vector  *vector
	columns columns
	scale   []float64
}

// peek leaves a vector that is still in use in its form: changing that would let measuring change
// the bits of a run.
func (v *vector) peek() value {
	s := v.scope
	switch s.settle(); v.form {
	case mixed:
		return value{s, nil, s.mixture.view(v), s.ones}
	case scaled:
		return value{s, v, v.columns, s.widen(v.scale)}
	}
	v.load()
	return value{s, v, v.columns, s.ones}
}

// parts is like peek, and returns fewer than MaxTerms values whose sum v is.
func (s *scope) parts(v *vector) []value {
	if s.resolve(); v.form == mixed {
		s.mixture.absorb()
	}
	if v.form == rankOne && v.ridge == nil {
		if factor, ok := s.startGradient(v, v.point, v.model.L2); ok {
			s.tape.write(v, v, factor, s.ones)
		}
	}
	if v.form != mixed || len(s.mixture.bases) == kernel.MaxTerms {
		s.values[0] = v.peek()
		return s.values[:1]
	}
	return s.mixture.parts(v)
}

// check returns the vector behind a Vec that this scope may read.
func (s *scope) check(x Vec) *vector {
	v := x.live()
	if v.scope != s && (!v.scope.server || v.scope.layout != s.layout) {
		fail("a vector was used outside the machines or the run that it belongs to: send it in a message")
	}
	return v
}

// read returns the columns of x.
func (s *scope) read(x Vec) [][]float64 {
	v := s.check(x)
	s.settle()
	v.load()
	return v.columns[:s.n]
}

// overwrite returns the columns of v, whose present value nothing will need any more.
func (s *scope) overwrite(v *vector) [][]float64 {
	s.settle()
	if s.detach(v); s.mixture.holds(v) {
		s.mixture.dissolve()
	}
	v.allocate()
	v.form, v.rewritten = stored, true
	return v.columns[:s.n]
}

// freeze makes the server's vectors safe for several threads to read.
func (s *scope) freeze() {
	if s.settle(); s.mixture != nil {
		s.mixture.dissolve()
	}
	s.storeRescaled()
	s.frozen = true
}

func (s *scope) storeRescaled() {
	for _, v := range s.rescaled {
		if v.form == scaled {
			v.load()
		}
	}
	s.rescaled = s.rescaled[:0]
}

// flat returns the columns in use of a vector in which they are adjacent.
func (s *scope) flat(v *vector) []float64 { return v.columns[0][:s.n*s.size] }

// constant returns a read-only vector that holds x in every lane. It remembers x by its address.
func (s *scope) constant(x []float64) *vector {
	if s.leading {
		x = x[:s.dim]
	}
	if len(x) != s.dim {
		fail("a vector of %d coordinates was given for a problem of %d", len(x), s.dim)
	}
	for i := range s.firstConstants {
		if s.firstConstants[i].address == &x[0] {
			return s.firstConstants[i].v
		}
	}
	if v := s.constants[&x[0]]; v != nil {
		return v
	}
	const few, short = 6, 64
	column, n := s.everywhere(x), s.groups*s.tile
	v := &vector{scope: s, readOnly: true, adjacent: 1, columns: slices.Repeat(columns{column}, n)}
	if len(s.firstConstants) == few {
		s.constants[&x[0]] = v
		return v
	}
	if s.size <= short { // where a column's overhead outweighs its floats, copies are worth their room
		v.columns, v.adjacent = s.newColumns(n), s.adjacent(n)
		for _, each := range v.columns {
			copy(each, column)
		}
	}
	s.firstConstants = append(s.firstConstants, knownConstant{&x[0], v})
	return v
}

func (s *scope) allOnes() Vec {
	if s.unit == nil {
		s.unit = s.constant(slices.Repeat([]float64{1}, s.dim))
	}
	return s.unit.handle()
}

// scalar wraps numbers that were computed for the lanes in use.
func (s *scope) scalar(numbers []float64) Scalar {
	if s.server {
		return sharedScalar(numbers, s.lanes)
	}
	return Scalar{1, numbers}
}

// perLane returns the Scalar with the value f(i) in each lane i that is in use.
func (s *scope) perLane(f func(i int) float64) Scalar {
	numbers := s.newNumbers()
	for i := range s.count() {
		numbers[i] = f(i)
	}
	return s.scalar(numbers)
}

// eachLane calls f with the coordinates of each lane, and keeps its changes if write is set.
func (s *scope) eachLane(columns [][]float64, write bool, f func(i int, x []float64)) {
	if s.width == 1 {
		for i, column := range columns {
			f(i, column[:s.dim:s.dim])
		}
		return
	}
	x := make([]float64, s.dim)
	for i := range len(columns) * s.width {
		s.gather(x, columns, i)
		if f(i, x); write {
			s.scatter(columns, i, x)
		}
	}
}
