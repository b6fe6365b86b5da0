package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/optsweep/optsweep/sdk/internal/stream"
)

// streams writes the kernels for random streams. Only AVX-512 multiplies 64-bit integers.
func (t target) streams() {
	if t.width != 8 {
		return
	}
	t.kernel("Open", "func(states []uint64, keys []uint64, offset uint64)", func() {
		states, keys, offset, mix := base("states"), base("keys"), t.broadcast(address(asm.Param("offset"))), t.mixer()
		t.eachStream(func(in func(reg.Register) operand.Mem) {
			t.store(mix(t.apply(asm.VPADDQ, t.load(1, in(keys)), offset)), in(states))
		})
	})
	draw := func(field string, number func() func(word pack) pack) {
		t.kernel(field, "func(dst []float64, states []uint64)", func() {
			dst, states, golden, mix, of := base("dst"), base("states"), t.bits(stream.Golden), t.mixer(), number()
			t.eachStream(func(in func(reg.Register) operand.Mem) {
				state := t.apply(asm.VPADDQ, t.load(1, in(states)), golden)
				t.store(state, in(states))
				t.store(of(mix(state)), in(dst))
			})
		})
	}
	draw("Uniforms", func() func(pack) pack {
		unit := t.constant(0x1p-53)
		return func(word pack) pack {
			top := t.shift(asm.VPSRLQ, word, 11)
			return t.mul(t.pack(1, func(_ int, r reg.VecVirtual) { asm.VCVTQQ2PD(top[0], r) }), unit)
		}
	})
	draw("Signs", func() func(pack) pack {
		sign, one := t.bits(signBit), t.constant(1)
		return func(word pack) pack { return t.or(t.and(word, sign), one) }
	})
}

// mixer loads the constants of stream.Mix, and returns that function.
func (t target) mixer() func(pack) pack {
	first, second := t.bits(stream.FirstMultiplier), t.bits(stream.SecondMultiplier)
	fold := func(z pack, by uint8) pack { return t.apply(asm.VXORPD, z, t.shift(asm.VPSRLQ, z, by)) }
	return func(z pack) pack {
		return fold(t.apply(asm.VPMULLQ, fold(t.apply(asm.VPMULLQ, fold(z, 30), first), 27), second), 31)
	}
}

func (t target) eachStream(body func(in func(array reg.Register) operand.Mem)) {
	count(bytes(address(asm.Param("states").Len())), blockSize, func(i reg.Register) {
		body(func(array reg.Register) operand.Mem { return indexed(array, i, 1) })
	})
}
