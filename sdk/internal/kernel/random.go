package kernel

import "github.com/optsweep/optsweep/sdk/internal/stream"

// These work on any number of random streams. Short of a block, Go is quicker than a kernel.

// Open sets each state to the start of the stream whose key is keys[i] + offset.
func Open(states, keys []uint64, offset uint64) {
	whole := len(states) &^ (Block - 1)
	if whole > 0 {
		Active.Open(states[:whole], keys, offset)
	}
	open(states[whole:], keys[whole:], offset)
}

// FirstWords replaces each key by the first 64 bits of its stream.
func FirstWords(keys []uint64) {
	Open(keys, keys, 0)
	Open(keys, keys, stream.Golden)
}

// Uniforms draws each stream's next number in [0, 1).
func Uniforms(dst []float64, states []uint64) { draw(dst, states, Active.Uniforms, uniforms) }

// Signs draws each stream's next ±1.
func Signs(dst []float64, states []uint64) { draw(dst, states, Active.Signs, signs) }

func draw(dst []float64, states []uint64, blocks, rest func(dst []float64, states []uint64)) {
	whole := len(states) &^ (Block - 1)
	if whole > 0 {
		blocks(dst, states[:whole])
	}
	rest(dst[whole:], states[whole:])
}

func open(states, keys []uint64, offset uint64) {
	for i := range states {
		states[i] = stream.Mix(keys[i] + offset)
	}
}

func uniforms(dst []float64, states []uint64) {
	for i := range states {
		dst[i] = stream.Uniform(stream.Next(&states[i]))
	}
}

func signs(dst []float64, states []uint64) {
	for i := range states {
		dst[i] = float64(int64(stream.Next(&states[i]))>>63 | 1)
	}
}
