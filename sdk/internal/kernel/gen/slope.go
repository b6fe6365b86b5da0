package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A sloping writes the loops of the kernel Slope.
type sloping struct {
	layout
	// entry and lanes are the offsets of a column in the tables and among per-lane numbers.
	entry, lanes reg.Register
	// numbers are Center, Below, Above and Direction.
	numbers []reg.Register
	// other is set if the operation has that term, and inPlace if it is the same as Point and Dst.
	other, inPlace bool
}

func (sloping) field(name string) gotypes.Component {
	return asm.Dereference(asm.Param("op")).Field(name)
}

func (l layout) slope() {
	l.kernel("Slope", "func(op *SlopeOp)", func() {
		s := sloping{layout: l, entry: integer(imm(0)), lanes: integer(imm(0))}
		asm.CMPB(address(s.field("InPlace")), operand.U8(0))
		either(asm.JNE, func() {
			s := s
			s.inPlace = true
			s.columns(max(2, 4/l.perBlock())) // they share the loads of the coordinates' numbers
			s.columns(1)
		}, func() {
			asm.CMPQ(address(s.field("Other").Field("Columns").Len()), imm(0))
			either(asm.JEQ, func() { s.columns(1) }, func() { s.other = true; s.columns(1); s.other = false })
		})
	})
}

// columns works on the columns n at a time, for as long as there are so many.
func (s sloping) columns(n int) {
	end := asm.AllocLocal(8)
	last := asm.GP64()
	asm.IMUL3Q(imm(sliceSize), address(s.field("Dst").Len()), last)
	asm.SUBQ(imm((n-1)*sliceSize), last)
	asm.MOVQ(last, end)
	for _, name := range []string{"Center", "Below", "Above", "Direction"} {
		s.numbers = append(s.numbers, integer(address(s.field(name).Base())))
	}
	size := bytes(address(s.field("Center").Len()))
	while(s.entry, end, n*sliceSize, func() {
		g := slopeGroup{sloping: s, dst: s.pointers(s.field("Dst"), n), steps: s.factors("Point", n), tilts: s.factors("Tilt", n)}
		if g.point = g.dst; !s.inPlace {
			g.point = s.pointers(s.field("Point").Field("Columns"), n)
		}
		if s.other {
			g.others, g.keeps = s.pointers(s.field("Other").Field("Columns"), n), s.factors("Other", n)
		}
		if !s.across {
			count(size, blockSize, func(j reg.Register) { g.block(j, 1, false) })
		} else {
			count(size, floatSize, g.coordinate)
		}
		asm.ADDQ(imm(n*s.lanesSize()), s.lanes)
	})
}

// A slopeGroup is the columns that are worked on together, with their factors.
type slopeGroup struct {
	sloping
	dst, point, others  []reg.Register
	steps, tilts, keeps []pack
}

// coordinate takes half the instructions where there is neither a kink nor a tilt.
func (g slopeGroup) coordinate(j reg.Register) {
	const scale = blockSize / floatSize
	general, done := newLabel(), newLabel()
	asm.CMPQ(indexed(g.numbers[3], j, 1), imm(0))
	asm.JNE(general)
	asm.CMPQ(indexed(g.numbers[1], j, 1), integer(indexed(g.numbers[2], j, 1)))
	asm.JNE(general)
	g.block(j, scale, true)
	asm.JMP(done)
	place(general)
	g.block(j, scale, false)
	place(done)
}

func (g slopeGroup) block(j reg.Register, scale uint8, plain bool) {
	var center, left, right, direction pack
	for offset := 0; offset < blockSize; offset += g.registerSize() {
		in := func(column reg.Register) operand.Mem { return indexed(column, j, scale).Offset(offset) }
		part := func(p pack) pack { return pack{p.at(offset / g.registerSize())} }
		if offset == 0 || !g.across {
			if center, right = g.number(g.numbers[0], j, offset), g.number(g.numbers[2], j, offset); !plain {
				left, direction = g.number(g.numbers[1], j, offset), g.number(g.numbers[3], j, offset)
			}
		}
		for c, dst := range g.dst {
			x, slope := g.load(1, in(g.point[c])), pack(nil)
			if plain {
				slope = g.mul(right, g.sub(x, center))
			} else {
				slope = g.mul(g.where(x, below, center, left, right), g.sub(x, center)).addProduct(part(g.tilts[c]), direction)
			}
			switch step := part(g.steps[c]); {
			case g.inPlace:
				slope.timesPlus(step, x)
			case g.other:
				slope.timesPlus(step, g.mul(part(g.keeps[c]), g.load(1, in(g.others[c]))))
			default:
				slope = g.mul(step, slope)
			}
			g.store(slope, in(dst))
		}
	}
}

// number loads what goes with a register of a column, from an array with a number for each coordinate.
func (s sloping) number(array, j reg.Register, offset int) pack {
	if s.across {
		return s.broadcast(indexed(array, j, 1))
	}
	return s.load(1, indexed(array, j, 1).Offset(offset))
}

func (s sloping) pointers(table gotypes.Component, n int) (columns []reg.Register) {
	entries := integer(address(table.Base()))
	for c := range n {
		columns = append(columns, integer(indexed(entries, s.entry, 1).Offset(c*sliceSize)))
	}
	return columns
}

// factors loads a term's K·Lanes for n columns.
func (s sloping) factors(term string, n int) (each []pack) {
	field := s.field(term)
	k, lanes := s.broadcast(address(field.Field("K"))), integer(address(field.Field("Lanes").Base()))
	for c := range n {
		each = append(each, s.mul(k, s.coefficient(indexed(lanes, s.lanes, 1).Offset(c*s.lanesSize()))))
	}
	return each
}
