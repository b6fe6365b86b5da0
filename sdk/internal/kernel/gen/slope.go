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
			if s.inPlace = true; l.width == 8 {
				s.columns(4) // they share the loads of the coordinates' numbers
			}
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
	var numbers []reg.Register
	for _, name := range []string{"Center", "Below", "Above", "Direction"} {
		numbers = append(numbers, integer(address(s.field(name).Base())))
	}
	size := bytes(address(s.field("Center").Len()))
	while(s.entry, end, n*sliceSize, func() {
		dst, steps, tilts := s.pointers(s.field("Dst"), n), s.factors("Point", n), s.factors("Tilt", n)
		point, other, keeps := dst, dst, []pack(nil)
		if !s.inPlace {
			point = s.pointers(s.field("Point").Field("Columns"), n)
		}
		if s.other {
			other, keeps = s.pointers(s.field("Other").Field("Columns"), n), s.factors("Other", n)
		}
		stride := map[bool]int{true: floatSize, false: blockSize}[s.across]
		count(size, stride, func(j reg.Register) {
			in := func(column reg.Register) operand.Mem { return indexed(column, j, uint8(blockSize/stride)) }
			for offset := 0; offset < blockSize; offset += s.registerSize() {
				center, below, above, direction := s.number(numbers[0], j, offset), s.number(numbers[1], j, offset), s.number(numbers[2], j, offset), s.number(numbers[3], j, offset)
				part := func(p pack) pack { return pack{p.at(offset / s.registerSize())} }
				for c := range n {
					x := s.load(1, in(point[c]).Offset(offset))
					y := s.sub(x, center)
					g := s.mul(s.whereNegative(y, below, above), y).addProduct(part(tilts[c]), direction)
					switch {
					case s.inPlace:
						g.timesPlus(part(steps[c]), x)
					case s.other:
						g.timesPlus(part(steps[c]), s.mul(part(keeps[c]), s.load(1, in(other[c]).Offset(offset))))
					default:
						g = s.mul(part(steps[c]), g)
					}
					s.store(g, in(dst[c]).Offset(offset))
				}
			}
		})
		asm.ADDQ(imm(n*s.lanesSize()), s.lanes)
	})
}

func (s sloping) whereNegative(x, then, otherwise pack) pack {
	return s.where(x, below, s.zeros(1), then, otherwise)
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
