package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// multiply holds the sums of 8 rows with AVX-512, and otherwise of 2, for both columns at once.
func (t target) multiply() {
	rows := map[int]int{8: 8, 4: 2, 2: 2}[t.width]
	t.kernel("Multiply", "func(op *MatrixOp)", func() {
		op := asm.Dereference(asm.Param("op"))
		field := func(name string) operand.Mem { return address(op.Field(name)) }
		count(field("Rows"), rows, func(row reg.Register) {
			sums := make([][2]pack, rows)
			eachSum := func(f func(sum pack, out operand.Mem)) {
				stride := bytes(field("OutStride"))
				for c := range 2 {
					out := rowPointer(op.Field("Out").Index(c), stride, row)
					for i := range sums {
						f(sums[i][c], at(out, 0))
						asm.ADDQ(stride, out)
					}
				}
			}
			for i := range sums {
				sums[i] = [2]pack{t.zeros(t.perBlock()), t.zeros(t.perBlock())}
			}
			asm.CMPB(field("Add"), operand.U8(0))
			either(asm.JEQ, func() {}, func() {
				eachSum(func(sum pack, out operand.Mem) {
					for i, r := range sum {
						asm.VMOVUPD(out.Offset(i*t.registerSize()), r)
					}
				})
			})
			t.addRowProducts(sums, op, row)
			eachSum(t.store)
		})
	})
}

func rowPointer(slice gotypes.Component, stride, row reg.Register) reg.Register {
	p := integer(stride)
	asm.IMULQ(row, p)
	asm.ADDQ(address(slice.Base()), p)
	return p
}

func (t target) addRowProducts(sums [][2]pack, op gotypes.Component, row reg.Register) {
	stride, inner, bStride := bytes(address(op.Field("RowStride"))), bytes(address(op.Field("InnerStride"))), bytes(address(op.Field("BStride")))
	a, triple := rowPointer(op.Field("A"), stride, row), pointer(indexed(stride, stride, 2))
	a4, ahead := pointer(indexed(a, stride, 4)), pointer(indexed(a, stride, 8))
	entries := []operand.Mem{
		at(a, 0), indexed(a, stride, 1), indexed(a, stride, 2), indexed(a, triple, 1),
		at(a4, 0), indexed(a4, stride, 1), indexed(a4, stride, 2), indexed(a4, triple, 1),
	}
	b0, b1 := integer(address(op.Field("B").Index(0).Base())), integer(address(op.Field("B").Index(1).Base()))
	left, again := integer(address(op.Field("Inner"))), newLabel()
	place(again)
	x := [2]pack{t.load(t.perBlock(), at(b0, 0)), t.load(t.perBlock(), at(b1, 0))}
	for i := range sums {
		entry := t.broadcast(entries[i])
		sums[i][0].addProduct(entry, x[0])
		sums[i][1].addProduct(entry, x[1])
	}
	asm.PREFETCHT0(at(ahead, 0))
	asm.ADDQ(imm(len(sums)*floatSize), ahead)
	asm.ADDQ(inner, a)
	asm.ADDQ(inner, a4)
	asm.ADDQ(bStride, b0)
	asm.ADDQ(bStride, b1)
	asm.DECQ(left)
	asm.JNE(again)
}
