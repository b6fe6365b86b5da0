package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/optsweep/optsweep/sdk/internal/kernel"
)

// A pairing is one picked row with the one or two columns that are worked on together.
type pairing struct {
	layout
	op      string       // the parameter
	pick    reg.Register // the offset in Picks and Ahead
	lanes   reg.Register // the offset in Lanes
	columns []reg.Register
}

func (l layout) rowKernels() {
	write := func(field, signature string, twoAtOnce bool, body func(pairing)) {
		l.kernel(field, signature, func() {
			p := pairing{layout: l, op: "op"}
			if !twoAtOnce {
				p.each(1, body)
				return
			}
			asm.TESTQ(imm(1), address(p.field("Share")))
			either(asm.JNE, func() { p.each(1, body) }, func() { p.each(2, body) })
		})
	}
	const single, fused = "func(op *RowOp)", "func(add, op *RowOp)"
	roomForTwo := l.across && l.width == 8
	write("DenseDot", single, roomForTwo, func(p pairing) { p.denseDot(nil) })
	write("DenseAdd", single, l.across, func(p pairing) { p.denseAdd(p.update()) })
	write("DenseAddDot", fused, roomForTwo, func(p pairing) { p.denseDot(p.in("add").update()) })
	write("SparseDot", single, l.across, pairing.sparseDot)
	write("SparseAdd", single, l.across, pairing.sparseAdd)
}

// in returns the same pairing in another parameter's operation.
func (p pairing) in(parameter string) pairing {
	p.op = parameter
	return p
}

// field loads the operation's address afresh, since registers are scarce.
func (p pairing) field(name string) gotypes.Component {
	return asm.Dereference(asm.Param(p.op)).Field(name)
}

func (p pairing) each(together int, body func(pairing)) {
	// These are read once a row, so they leave the registers to the inner loops.
	end, shared, repeats := asm.AllocLocal(8), asm.AllocLocal(8), asm.AllocLocal(8)
	scaled := func(to operand.Mem, from gotypes.Component, by int) {
		r := asm.GP64()
		asm.IMUL3Q(imm(by), address(from), r)
		asm.MOVQ(r, to)
	}
	scaled(end, p.field("Picks").Len(), spanSize)
	scaled(shared, p.field("Share"), sliceSize)
	scaled(repeats, p.field("Repeat"), 1)

	p.lanes = integer(imm(0))
	table := integer(address(p.field("Columns").Base()))
	count(end, spanSize, func(pick reg.Register) {
		p.pick = pick
		count(shared, together*sliceSize, func(entry reg.Register) {
			for c := range together {
				p.columns = append(p.columns, integer(indexed(table, entry, 1).Offset(c*sliceSize)))
			}
			body(p)
			asm.ADDQ(imm(together*p.lanesSize()), p.lanes)
		})
		again := newLabel()
		asm.DECQ(repeats)
		asm.JNE(again)
		asm.ADDQ(shared, table)
		scaled(repeats, p.field("Repeat"), 1)
		place(again)
	})
}

func (p pairing) slice(field string) reg.Register { return integer(address(p.field(field).Base())) }

// span is where the row's start is, in Picks or Ahead. Its end follows.
func (p pairing) span(field string) operand.Mem { return indexed(p.slice(field), p.pick, 1) }

func (p pairing) row(field string) reg.Register {
	return pointer(indexed(p.slice("Values"), integer(p.span(field)), floatSize))
}

// numbers is where the first column's numbers are, in Lanes.
func (p pairing) numbers() operand.Mem { return indexed(p.slice("Lanes"), p.lanes, 1) }

// coefficients loads n registers of each column's numbers, from the offset among its lanes.
func (p pairing) coefficients(offset, n int) []pack {
	from, each := p.numbers(), make([]pack, len(p.columns))
	for c := range each {
		if p.across {
			each[c] = p.load(n, from.Offset(c*blockSize+offset))
		} else {
			each[c] = p.broadcast(from)
		}
	}
	return each
}

// An update adds a dense row to the columns. A nil one emits nothing.
type update struct {
	pairing
	row   reg.Register
	n     int // registers at a time
	steps []pack
}

func (p pairing) update() *update { return &update{pairing: p, row: p.row("Picks")} }

func (u *update) loadCoefficients(offset, n int) {
	if u != nil {
		u.n, u.steps = n, u.coefficients(offset, n)
	}
}

// values loads what goes with a block of a column: across lanes one value of the row, and otherwise a block.
func (u *update) values(j reg.Register, part int) pack {
	switch {
	case u == nil:
		return nil
	case u.across:
		return u.broadcast(indexed(u.row, j, 1).Offset(part * floatSize))
	}
	return u.load(u.n, indexed(u.row, j, 1))
}

func (u *update) apply(c int, at operand.Mem, values pack) pack {
	x := u.load(u.n, at)
	u.store(x.addProduct(u.steps[c], values), at)
	return x
}

func (p pairing) denseDot(first *update) {
	row, ahead, size := p.row("Picks"), p.row("Ahead"), bytes(address(p.field("Dim")))
	out := at(pointer(p.numbers()), 0)
	if !p.across {
		p.dotAlong(out, row, p.columns[0], size, ahead, first)
		return
	}
	p.dotAcross(out, p.columns, size, ahead, first, func(j reg.Register, part, _ int) pack {
		return p.broadcast(indexed(row, j, 1).Offset(part * floatSize))
	})
}

func (p pairing) denseAdd(u *update) {
	stride := map[bool]int{true: floatSize, false: blockSize}[p.across]
	u.loadCoefficients(0, p.perBlock())
	count(bytes(address(p.field("Dim"))), stride, func(j reg.Register) {
		values := u.values(j, 0)
		for c, column := range p.columns {
			u.apply(c, indexed(column, j, uint8(blockSize/stride)), values)
		}
	})
}

// eachEntry runs body with the place of each value in the sparse row, and of its coordinate in a
// column. It reads several indices before it uses any: where a CPU does not let loads pass stores to
// unknown addresses, each index would otherwise wait for the one before.
func (p pairing) eachEntry(body func(value operand.Mem, in func(column reg.Register) operand.Mem)) {
	span := p.span("Picks")
	i, end := integer(span), integer(span.Offset(8))
	values, indices := p.slice("Values"), p.slice("Indices")
	for _, n := range []int{4, 2, 1} {
		asm.SUBQ(imm(n-1), end)
		while(i, end, n, func() {
			var pairs []reg.GPVirtual
			for k := 0; k+1 < n; k += 2 {
				pairs = append(pairs, integer(indexed(indices, i, indexSize).Offset(k*indexSize)))
			}
			for k := range n {
				index := asm.GP64()
				switch {
				case n == 1:
					asm.MOVL(indexed(indices, i, indexSize), index.As32())
				case k%2 == 0:
					asm.MOVL(pairs[k/2].As32(), index.As32())
				default:
					index = pairs[k/2]
					asm.SHRQ(operand.U8(32), index)
				}
				if p.across {
					asm.SHLQ(operand.U8(3), index)
				}
				body(indexed(values, i, floatSize).Offset(k*floatSize), func(column reg.Register) operand.Mem {
					return indexed(column, index, kernel.Block)
				})
			}
		})
		asm.ADDQ(imm(n-1), end)
	}
}

func (p pairing) sparseDot() {
	// The first lines are enough: the hardware follows a longer row by itself.
	start := integer(p.span("Ahead"))
	for _, array := range []struct {
		name        string
		size, lines int
	}{{"Values", floatSize, 3}, {"Indices", indexSize, 2}} {
		first := indexed(p.slice(array.name), start, uint8(array.size))
		for line := range array.lines {
			asm.PREFETCHT0(first.Offset(line * blockSize))
		}
	}
	if !p.across {
		sum, v := asm.XMM(), asm.XMM()
		asm.VXORPD(sum, sum, sum)
		p.eachEntry(func(value operand.Mem, in func(reg.Register) operand.Mem) {
			asm.VMOVSD(value, v)
			asm.VFMADD231SD(in(p.columns[0]), v, sum)
		})
		asm.VMOVSD(sum, p.numbers())
		return
	}
	n := p.perBlock()
	sums := p.zeros(len(p.columns) * n)
	p.eachEntry(func(value operand.Mem, in func(reg.Register) operand.Mem) {
		v := p.broadcast(value)
		for c, column := range p.columns {
			sums[c*n:][:n].addProduct(v, p.load(n, in(column)))
		}
	})
	p.store(sums, p.numbers())
}

func (p pairing) sparseAdd() {
	steps := p.coefficients(0, p.perBlock())
	p.eachEntry(func(value operand.Mem, in func(reg.Register) operand.Mem) {
		if !p.across {
			x := asm.XMM()
			asm.VMOVSD(in(p.columns[0]), x)
			asm.VFMADD231SD(value, steps[0][0].AsX(), x)
			asm.VMOVSD(x, in(p.columns[0]))
			return
		}
		v := p.broadcast(value)
		for c, column := range p.columns {
			p.store(p.load(p.perBlock(), in(column)).addProduct(steps[c], v), in(column))
		}
	})
}
