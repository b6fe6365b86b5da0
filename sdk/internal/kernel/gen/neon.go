package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	_ "unsafe" // for go:linkname

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// Avo knows only x86. So the NEON kernels are built as x86 code on XMM registers, which match
// arm64's in size and number. Avo allocates them, and each instruction is then translated.
var neon = target{name: "neon", width: 2, registers: 32}

// built is where avo's package-level functions put their instructions. It has no accessor.
//
//go:linkname built github.com/mmcloughlin/avo/build.ctx
var built *asm.Context

// The 16 integer registers of x86 become R0 to R15. The translation keeps these for itself, and
// Go or the system owns R18 and R27 to R30.
const (
	spare, otherSpare = "R16", "R17"
	firstAddress      = 19
	addressRegisters  = 7
	constantTable     = "R26"
	spareVector       = vector(31)
)

func generateNEON() {
	x86 := must(built.Result())
	arm := &ir.File{Constraints: x86.Constraints, Includes: x86.Includes}
	table := ir.NewStaticGlobal("constants")
	table.Attributes = asm.RODATA | asm.NOPTR
	for _, f := range x86.Functions() {
		if strings.HasPrefix(f.Name, neon.name) {
			arm.AddSection(must(translate(f, table)))
		}
	}
	arm.AddSection(table)
	config := printer.Config{Name: "./gen", Pkg: "kernel"}
	check(os.WriteFile("kernels_arm64.s", must(printer.NewGoAsm(config).Print(arm)), 0o666))
	check(os.WriteFile("stubs_arm64.go", must(printer.NewStubs(config).Print(arm)), 0o666))
}

// A translator turns one x86 function into arm64.
type translator struct {
	x86, arm *ir.Function
	table    *ir.Global // of the constants, each as a whole vector
	// The instructions that write and that read each register, before allocation.
	writers, readers map[reg.ID][]*ir.Instruction

	previous, current *ir.Instruction
	rest              []ir.Node
	sums              []sum // least recently used first
	needsTable        bool
	err               error
}

// allocate is avo's compiler, up to where it would put the allocated registers into the instructions.
var allocate = pass.Concat(
	pass.Verify, pass.FunctionPass(pass.PruneJumpToFollowingLabel), pass.FunctionPass(pass.PruneDanglingLabels),
	pass.FunctionPass(pass.LabelTarget), pass.FunctionPass(pass.CFG), pass.InstructionPass(pass.ZeroExtend32BitOutputs),
	pass.FunctionPass(pass.Liveness), pass.FunctionPass(pass.AllocateRegisters),
)

func translate(f *ir.Function, table *ir.Global) (*ir.Function, error) {
	if err := allocate.Execute(&ir.File{Sections: []ir.Section{f}}); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	t := &translator{
		x86: f, arm: &ir.Function{Name: f.Name, Attributes: f.Attributes, Pragmas: f.Pragmas, Signature: f.Signature, LocalSize: f.LocalSize},
		table: table, writers: map[reg.ID][]*ir.Instruction{}, readers: map[reg.ID][]*ir.Instruction{}, rest: f.Nodes,
	}
	for _, i := range f.Instructions() {
		for _, r := range i.OutputRegisters() {
			t.writers[r.ID()] = append(t.writers[r.ID()], i)
		}
		for _, r := range i.InputRegisters() {
			t.readers[r.ID()] = append(t.readers[r.ID()], i)
		}
	}
	for len(t.rest) > 0 {
		t.step()
	}
	if t.needsTable {
		t.arm.Nodes = slices.Insert(t.arm.Nodes, 0, ir.Node(instruction("MOVD", "$"+table.Base().Asm(), constantTable)))
	}
	return t.arm, t.err
}

func (t *translator) step() {
	node := t.rest[0]
	t.rest = t.rest[1:]
	i, ok := node.(*ir.Instruction)
	if !ok { // Other paths join at a label.
		t.current, t.sums = nil, nil
		t.arm.AddNode(node)
		return
	}
	t.previous, t.current = t.current, i
	if len(i.Suffixes) > 0 || !t.integerInstruction(i.Opcode, i.Operands) && !t.vectorInstruction(i.Opcode, i.Operands) {
		t.refuse("it is unknown; add it to gen/neon_integer.go or gen/neon_vector.go")
	}
	for _, r := range i.OutputRegisters() {
		t.forgetSums(r)
	}
}

func (t *translator) refuse(why string) {
	if t.err == nil {
		t.err = fmt.Errorf("%s: cannot translate %s to arm64: %s", t.x86.Name, t.current.OpcodeWithSuffixes(), why)
	}
}

// number is that of the register which avo has allocated.
func (t *translator) number(op operand.Op) int {
	r, ok := op.(reg.Register)
	if !ok {
		t.refuse("it needs a register in place of " + op.Asm())
		return 0
	}
	return int(t.x86.Allocation.LookupDefault(r.ID()).Index())
}

// text is an operand in arm64's syntax.
type text string

func (s text) Asm() string { return string(s) }

func instruction(opcode string, operands ...string) *ir.Instruction {
	i := &ir.Instruction{Opcode: opcode}
	for _, s := range operands {
		i.Operands = append(i.Operands, text(s))
	}
	return i
}

func (t *translator) emit(opcode string, operands ...string) {
	t.arm.AddInstruction(instruction(opcode, operands...))
}
