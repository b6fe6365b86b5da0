package sdk

import (
	"slices"

	"github.com/optsweep/optsweep/sdk/internal/kernel"
	"github.com/optsweep/optsweep/sdk/internal/stream"
)

// coins returns the private coins of each stream, afresh at each call.
func (m *Machines) coins() []Rand {
	e, streams := m.engine, len(m.query.keys)
	if m.draws++; m.draws == 1 {
		m.coinKeys = m.families(m.coinKeys, e.coinKeys)
		kernel.Open(words(m.coinKeys), words(m.coinKeys), uint64(stream.Key(0).At(e.round))) // the round's Family
	}
	m.rands = slices.Grow(m.rands[:0], streams)[:streams]
	kernel.Open(words(m.rands), words(m.coinKeys), uint64(stream.Key(0).At(m.draws)))
	return m.rands
}

// Uniform returns a private coin of each machine, uniform in [0, 1).
func (m *Machines) Uniform() Scalar {
	coins := m.coins()
	draws := sized(&m.query.draws, len(coins))
	kernel.Uniforms(draws, words(coins))
	return m.scope.spread(draws, m.engine.share)
}

// Edit is like [Vec.Edit], and also gives f the machine's private coins.
func (m *Machines) Edit(x Vec, f func(x []float64, coins *Rand)) {
	if x.writable() != m.scope {
		fail("Edit needs one of the machines' own vectors")
	}
	coins, r := m.coins(), new(Rand)
	x.edit(func(lane int, x []float64) {
		*r = coins[lane/m.engine.share]
		f(x, r)
	})
}

// Draw returns a new vector that f fills from the machine's private coins; x is zero at first. Runs
// with the same seed share one call, so this is quicker than Edit for a random mask or dither.
func (m *Machines) Draw(f func(x []float64, coins *Rand)) Vec {
	return m.query.perStream(m.coins(), func(x []float64, coins *Rand) {
		clear(x)
		f(x, coins)
	})
}
