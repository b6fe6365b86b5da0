package placement

import "github.com/optsweep/optsweep/sdk"

// A Budget hands the graph's queries to a method whose updates take several, and so may span rounds.
// When the rounds are spent, its methods do not return.
type Budget struct {
	run     *sdk.Run
	iterate sdk.Vec
}

// spent unwinds a program when the last round has ended.
type spent struct{}

// Program runs a method that is written as straight-line code, with x as its iterate. Each of the
// first machine's queries counts as a local step. The program never returns by itself.
func Program(run *sdk.Run, x sdk.Vec, program func(b *Budget)) {
	defer func() {
		if cause := recover(); cause != nil && cause != (spent{}) {
			panic(cause)
		}
	}()
	program(&Budget{run, x})
}

// Step returns the first machine, for one query. It writes to the server's vectors directly, and
// its own last until the next call to the budget.
func (b *Budget) Step() *sdk.Machines {
	m, ok := b.run.NextStep(b.iterate)
	if !ok {
		panic(spent{})
	}
	return m
}

// Round spends a whole round as [sdk.Run.Parallel] does. The first machine loses any queries that
// it had left in the present one.
func (b *Budget) Round(work func(m *sdk.Machines)) {
	if !b.run.NextRound(b.iterate) {
		panic(spent{})
	}
	b.run.Parallel(work)
}
