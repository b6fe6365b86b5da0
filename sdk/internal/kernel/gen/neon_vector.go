package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
)

// A vector is the number of a NEON register, which has a name for each way of reading it.
type vector uint32

func (v vector) whole() string  { return fmt.Sprint("F", uint32(v)) } // or its first float
func (v vector) floats() string { return fmt.Sprintf("V%d.D2", v) }
func (v vector) bytes() string  { return fmt.Sprintf("V%d.B16", v) }

func (v vector) lane(i int) string { return fmt.Sprintf("V%d.D[%d]", v, i) }

// encodings are those of the instructions on two floats that Go's assembler lacks, or lacks a form
// of. A name that ends in [0] multiplies by the first lane of its last source.
var encodings = map[string]uint32{
	"FADD": 0x4e60d400, "FSUB": 0x4ee0d400, "FMUL": 0x6e60dc00, "FDIV": 0x6e60fc00, "FMLA": 0x4e60cc00,
	"FMUL[0]": 0x4fc09000, "FMLA[0]": 0x4fc01000,
	"FMIN": 0x4ee0f400, "FMAX": 0x4e60f400, "FCMEQ": 0x4e60e400, "FCMGE": 0x6e60e400, "FCMGT": 0x6ee0e400,
	"FSQRT": 0x6ee1f800, "FRINTM": 0x4e619800, "FNEG": 0x6ee0f800, "NOT": 0x6e205800,
}

// word emits an instruction by its encoding. Its comment has the operands in Arm's order, as here.
func (t *translator) word(name string, to vector, from ...vector) {
	code, comment := encodings[name]|uint32(to), fmt.Sprintf("%s V%d", name, to)
	for i, v := range from {
		code |= uint32(v) << []int{5, 16}[i]
		comment += fmt.Sprintf(", V%d", v)
	}
	t.emit("WORD", fmt.Sprintf("$%#08x // %s", code, comment))
}

// vector returns an operand's register. One in memory is loaded into the spare register.
func (t *translator) vector(op operand.Op) vector { return t.vectorBy("FMOVQ", op) }

// scalar is like vector, for an operand of one float.
func (t *translator) scalar(op operand.Op) string { return t.vectorBy("FMOVD", op).whole() }

func (t *translator) vectorBy(load string, op operand.Op) vector {
	if operand.IsMem(op) {
		t.emit(load, t.memory(op), spareVector.whole())
		return spareVector
	}
	v := vector(t.number(op))
	if !operand.IsXMM(op) {
		t.refuse("it needs an XMM register")
	} else if v == spareVector {
		t.refuse("the kernel needs more than 31 vector registers")
	}
	return v
}

// These take the same operands on both architectures.
var (
	floatArithmetic = map[string]string{"VADDPD": "FADD", "VSUBPD": "FSUB", "VDIVPD": "FDIV"}
	bitwise         = map[string]string{"VANDPD": "VAND", "VORPD": "VORR", "VXORPD": "VEOR"}
	laneWise        = map[string]string{"VPADDQ": "VADD", "VUNPCKHPD": "VZIP2"}
	shifts          = map[string]string{"VPSLLQ": "VSHL", "VPSRLQ": "VUSHR"}
)

// vectorInstruction translates an instruction on XMM registers, if it knows the opcode.
func (t *translator) vectorInstruction(opcode string, ops []operand.Op) bool {
	v := func(i int) vector { return t.vector(ops[i]) }
	switch {
	case opcode == "VXORPD" && ops[0] == ops[1]: // Unlike x86, arm64 would wait for the old value.
		t.emit("VMOVI", "$0", v(2).bytes())
	case floatArithmetic[opcode] != "":
		t.word(floatArithmetic[opcode], v(2), v(1), v(0))
	case bitwise[opcode] != "":
		t.emit(bitwise[opcode], v(0).bytes(), v(1).bytes(), v(2).bytes())
	case laneWise[opcode] != "":
		t.emit(laneWise[opcode], v(0).floats(), v(1).floats(), v(2).floats())
	case shifts[opcode] != "":
		t.emit(shifts[opcode], ops[0].Asm(), v(1).floats(), v(2).floats())
	default:
		return t.otherVectorInstruction(opcode, ops)
	}
	return true
}

func (t *translator) otherVectorInstruction(opcode string, ops []operand.Op) bool {
	v := func(i int) vector { return t.vector(ops[i]) }
	switch opcode {
	case "VMOVUPD", "VMOVAPD":
		t.moveVector(ops[0], ops[1])
	case "VMOVDDUP":
		t.broadcast(ops[0], ops[1])
	case "VMULPD":
		t.product("FMUL", ops)
	case "VFMSUB231PD":
		t.word("FNEG", v(2), v(2))
		fallthrough
	case "VFMADD231PD":
		t.product("FMLA", ops)
	case "VSQRTPD":
		t.word("FSQRT", v(1), v(0))
	case "VROUNDPD":
		if ops[0] != downQuietly {
			t.refuse("it can only round down")
		}
		t.word("FRINTM", v(2), v(1))
	case "VMINPD", "VMAXPD":
		t.extreme(opcode == "VMINPD", ops)
	case "VCMPPD":
		t.compare(ops[0].(operand.U8), v(3), v(2), v(1))
	case "VBLENDVPD": // It reads the sign of each lane, and VBSL every bit.
		if t.previous == nil || t.previous.Opcode != "VCMPPD" || t.previous.Operands[3] != ops[0] || ops[0] != ops[3] {
			t.refuse("it must overwrite the mask of a VCMPPD just before it")
		}
		t.emit("VBSL", v(2).bytes(), v(1).bytes(), v(3).bytes())
	case "VMOVMSKPD":
		t.emit("VUSHR", "$63", v(0).floats(), spareVector.floats())
		t.emit("VMOV", spareVector.lane(0), spare)
		t.emit("VMOV", spareVector.lane(1), otherSpare)
		t.emit("ORR", otherSpare+"<<1", spare, t.integer(ops[1]))
	case "VZEROUPPER":
	default:
		return t.scalarInstruction(opcode, ops)
	}
	return true
}

// scalarInstruction clears the upper lane of the result, where x86 may keep it.
func (t *translator) scalarInstruction(opcode string, ops []operand.Op) bool {
	f := func(i int) string { return t.scalar(ops[i]) }
	switch {
	case opcode == "VMOVSD" && operand.IsMem(ops[0]):
		t.emit("FMOVD", t.floatAddress(ops[0]), f(1))
	case opcode == "VMOVSD" && operand.IsMem(ops[1]):
		t.emit("FMOVD", f(0), t.floatAddress(ops[1]))
	case opcode == "VADDSD":
		t.emit("FADDD", f(0), f(1), f(2))
	case opcode == "VFMADD231SD":
		t.emit("FMADDD", f(0), f(2), f(1), f(2))
	default:
		return false
	}
	return true
}

// floatAddress needs no sum for a plain index into floats.
func (t *translator) floatAddress(op operand.Op) string {
	if m := op.(operand.Mem); m.Index != nil && m.Disp == 0 && m.Scale == floatSize {
		return fmt.Sprintf("(%s)(%s)", t.integer(m.Base), t.scaled(m))
	}
	return t.memory(op)
}

func (t *translator) moveVector(from, to operand.Op) {
	bits, isConstant := t.constant(from)
	switch {
	case operand.IsMem(from):
		if next := t.takeNeighbour(0); next != nil {
			t.emit("FLDPQ", t.memory(from), t.pair(to, next[1]))
		} else {
			t.emit("FMOVQ", t.memory(from), t.vector(to).whole())
		}
	case operand.IsMem(to):
		if next := t.takeNeighbour(1); next != nil {
			t.emit("FSTPQ", t.pair(from, next[0]), t.memory(to))
		} else {
			t.emit("FMOVQ", t.vector(from).whole(), t.memory(to))
		}
	case isConstant: // A load leaves the vector pipes to the arithmetic.
		t.loadConstant(bits, to)
	case t.vector(from) != t.vector(to):
		t.emit("VMOV", t.vector(from).bytes(), t.vector(to).bytes())
	}
}

// takeNeighbour consumes the next instruction and returns its operands, if it does as this one does
// with the next vector in memory. The address is the operand given.
func (t *translator) takeNeighbour(address int) []operand.Op {
	next, ok := t.rest[0].(*ir.Instruction)
	if !ok || next.Opcode != t.current.Opcode || next.Operands[address] != t.current.Operands[address].(operand.Mem).Offset(neon.registerSize()) {
		return nil
	}
	t.rest = t.rest[1:]
	return next.Operands
}

func (t *translator) pair(a, b operand.Op) string {
	return fmt.Sprintf("(%s, %s)", t.vector(a).whole(), t.vector(b).whole())
}

// extreme gives a where it is less (or greater) than b, and otherwise b, even for NaNs and zeros.
// FMIN and FMAX pass on either NaN and put −0 below 0, which is the same for most constants a.
func (t *translator) extreme(least bool, ops []operand.Op) {
	b, a, to := t.vector(ops[0]), t.vector(ops[1]), t.vector(ops[2])
	name, low, high := "FMIN", a, b
	if !least {
		name, low, high = "FMAX", b, a
	}
	if bits, ok := t.constant(ops[1]); ok && (math.Abs(math.Float64frombits(bits)) > 0 || least && bits == 0) {
		t.word(name, to, a, b)
		return
	}
	t.needRegisters(b)
	t.word("FCMGT", spareVector, high, low)
	t.emit("VBSL", b.bytes(), a.bytes(), spareVector.bytes())
	t.emit("VMOV", spareVector.bytes(), to.bytes())
}

// needRegisters guards a translation that has its own use for the spare register.
func (t *translator) needRegisters(source vector) {
	if source == spareVector {
		t.refuse("its sources must be registers")
	}
}

func (t *translator) compare(predicate operand.U8, to, a, b vector) {
	switch predicate {
	case equal:
		t.word("FCMEQ", to, a, b)
	case below:
		t.word("FCMGT", to, b, a)
	case notAbove:
		t.word("FCMGE", to, b, a)
	case notBelow:
		t.word("FCMGT", to, b, a)
		t.word("NOT", to, to)
	case unordered:
		t.needRegisters(b)
		t.word("FCMGE", spareVector, a, b)
		t.word("FCMGT", to, b, a)
		t.emit("VORR", spareVector.bytes(), to.bytes(), to.bytes())
		t.word("NOT", to, to)
	default:
		t.refuse("its predicate is unknown")
	}
}
