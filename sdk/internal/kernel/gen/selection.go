package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// keepLargest passes each magnitude down a sorted list of the largest so far, which takes no branch.
func (t target) keepLargest() {
	t.kernel("KeepLargest", "func(columns [][]float64, size int, room []float64)", func() {
		room, listed, size := base("room"), bytes(address(asm.Param("room").Len())), bytes(address(asm.Param("size")))
		zero, one, infinity := t.zeros(1), t.constant(1), t.constant(math.Inf(1))
		magnitude := func(x pack) pack { return t.apply(asm.VMINPD, t.abs(x), infinity) }
		eachListed := func(body func(place operand.Mem)) {
			count(listed, blockSize, func(i reg.Register) { body(indexed(room, i, 1)) })
		}
		n := t.perBlock()
		layout{t, true}.eachColumn("columns", func(entry, _ reg.Register) {
			column := integer(indexed(base("columns"), entry, 1))
			eachListed(func(place operand.Mem) { t.store(t.zeros(n), place) })
			count(size, blockSize, func(j reg.Register) {
				falling := magnitude(t.load(n, indexed(column, j, 1)))
				eachListed(func(place operand.Mem) {
					other := t.load(n, place)
					t.store(t.apply(asm.VMAXPD, other, falling), place)
					for r := range falling {
						asm.VMINPD(other[r], falling[r], falling[r])
					}
				})
			})
			least, ties := t.load(n, indexed(room, listed, 1).Offset(-blockSize)), t.zeros(n)
			eachListed(func(place operand.Mem) { ties.addProduct(t.where(t.load(n, place), equal, least, one, zero), one) })
			count(size, blockSize, func(j reg.Register) {
				for r := range n {
					at := indexed(column, j, 1).Offset(r * t.registerSize())
					x, least, ties := t.load(1, at), least[r:r+1], ties[r:r+1]
					tied := t.where(magnitude(x), equal, least, one, zero)
					asm.VSUBPD(tied[0], ties[0], ties[0])
					t.store(t.where(t.mul(tied, ties), below, zero, zero, t.where(magnitude(x), below, least, zero, x)), at)
				}
			})
		})
	})
}
