package main

import (
	"strings"
	"testing"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
)

func TestTranslationRefusesWhatWouldBeWrong(t *testing.T) {
	one := func() pack { return neon.zeros(1) }
	for want, body := range map[string]func(){
		"VHADDPD to arm64: it is unknown": func() { asm.VHADDPD(one()[0], one()[0], asm.XMM()) },
		"its predicate is unknown":        func() { neon.where(one(), 0x04, one(), one(), one()) },
		"it needs an XMM register":        func() { target{width: 4}.zeros(1) },
		"more than 31 vector registers":   func() { neon.store(neon.zeros(32), at(integer(imm(0)), 0)) },
		"no negative displacement":        func() { asm.PREFETCHT0(at(integer(imm(0)), -8)) },
		"JNE to arm64: it must come straight after": func() {
			asm.ADDQ(imm(1), integer(imm(0)))
			either(asm.JNE, func() {}, func() {})
		},
	} {
		built = asm.NewContext()
		asm.TEXT("f", asm.NOSPLIT, "func()")
		body()
		asm.RET()
		_, err := translate(must(built.Result()).Functions()[0], ir.NewStaticGlobal("constants"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
