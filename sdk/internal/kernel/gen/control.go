package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Sizes in bytes.
const (
	indexSize = 4
	floatSize = 8
	blockSize = 64
	sliceSize = 24
	spanSize  = 32
)

var labels int

func newLabel() operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprint("l", labels))
}

func place(l operand.LabelRef) { asm.Label(string(l)) }

func imm(n int) operand.Constant { return operand.I32(n) }

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale}
}

// integer loads an integer or a pointer into a new register.
func integer(from operand.Op) reg.GPVirtual {
	r := asm.GP64()
	asm.MOVQ(from, r)
	return r
}

func pointer(to operand.Mem) reg.GPVirtual {
	r := asm.GP64()
	asm.LEAQ(to, r)
	return r
}

// bytes loads a count of floats as a count of bytes.
func bytes(floats operand.Op) reg.GPVirtual {
	r := integer(floats)
	asm.SHLQ(operand.U8(3), r)
	return r
}

// address returns where a parameter or a field is.
func address(c gotypes.Component) operand.Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func base(slice string) reg.GPVirtual { return integer(address(asm.Param(slice).Base())) }

// while runs body for as long as counter < limit, adding step to the counter each time.
func while(counter reg.Register, limit operand.Op, step int, body func()) {
	again, done := newLabel(), newLabel()
	asm.CMPQ(counter, limit)
	asm.JGE(done)
	place(again)
	body()
	asm.ADDQ(imm(step), counter)
	asm.CMPQ(counter, limit)
	asm.JLT(again)
	place(done)
}

// count runs body with i = 0, step, 2·step, ... below limit.
func count(limit operand.Op, step int, body func(i reg.Register)) {
	i := integer(imm(0))
	while(i, limit, step, func() { body(i) })
}

// either runs then if the jump, which reads the present flags, is taken, and otherwise if not.
func either(jump func(operand.Op), then, otherwise func()) {
	taken, done := newLabel(), newLabel()
	jump(taken)
	otherwise()
	asm.JMP(done)
	place(taken)
	then()
	place(done)
}
