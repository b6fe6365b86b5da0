package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// NEON's broadcasting load takes no displacement. So constants come whole from a table, and a float
// that is only multiplied by stays in one lane.

// broadcastOf returns the address whose float a register holds in both lanes for all its life.
func (t *translator) broadcastOf(op operand.Op) (from operand.Mem, ok bool) {
	if r, isRegister := op.(reg.Register); isRegister {
		if writers := t.writers[r.ID()]; len(writers) == 1 && writers[0].Opcode == "VMOVDDUP" {
			from, ok = writers[0].Operands[0].(operand.Mem)
		}
	}
	return from, ok
}

// constant returns the bits of a register that holds a constant for all its life.
func (t *translator) constant(op operand.Op) (bits uint64, ok bool) {
	from, _ := t.broadcastOf(op)
	return constantAt(from)
}

func constantAt(address operand.Op) (bits uint64, ok bool) {
	for bits, at := range constants {
		if at == address {
			return bits, true
		}
	}
	return 0, false
}

func (t *translator) loadConstant(bits uint64, to operand.Op) {
	i := slices.IndexFunc(t.table.Data, func(d ir.Datum) bool { return d.Value == operand.U64(bits) })
	if i < 0 {
		i = len(t.table.Data)
		t.table.Append(operand.U64(bits))
		t.table.Append(operand.U64(bits))
	}
	t.needsTable = true
	t.emit("FMOVQ", fmt.Sprintf("%d(%s)", i*floatSize, constantTable), t.vector(to).whole())
}

// onlyReadBy reports whether a register is a broadcast that no other opcodes read.
func (t *translator) onlyReadBy(op operand.Op, opcodes ...string) bool {
	_, ok := t.broadcastOf(op)
	return ok && !slices.ContainsFunc(t.readers[op.(reg.Register).ID()], func(i *ir.Instruction) bool {
		return !slices.Contains(opcodes, i.Opcode) || operand.IsMem(i.Operands[len(i.Operands)-1])
	})
}

// isFactor reports whether a broadcast can stay in its first lane, since it is only multiplied by.
func (t *translator) isFactor(op operand.Op) bool {
	_, isConstant := t.constant(op)
	return !isConstant && t.onlyReadBy(op, "VMULPD", "VFMADD231PD", "VFMSUB231PD")
}

func (t *translator) broadcast(from, to operand.Op) {
	if bits, ok := constantAt(from); ok {
		if !t.onlyReadBy(to, "VMOVAPD") { // Copies load it for themselves.
			t.loadConstant(bits, to)
		}
		return
	}
	if !operand.IsMem(from) {
		t.refuse("it needs an address")
		return
	}
	v := t.vector(to)
	t.emit("FMOVD", t.floatAddress(from), v.whole())
	if !t.isFactor(to) {
		t.emit("VDUP", v.lane(0), v.floats())
	}
}

func (t *translator) product(name string, ops []operand.Op) {
	a, b := ops[0], ops[1]
	if t.isFactor(a) {
		a, b = b, a
	}
	if t.isFactor(b) {
		name += "[0]"
	}
	first := t.vector(a)
	if t.isFactor(a) {
		t.emit("VDUP", first.lane(0), first.floats())
	}
	t.word(name, t.vector(ops[2]), first, t.vector(b))
}
