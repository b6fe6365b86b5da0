package sdk

import (
	"sync"
	"unsafe"

	"github.com/optsweep/optsweep/sdk/internal/kernel"
)

// The functions here hand out memory that the kernels can work on.

// aligned returns n zeros that start a cache line. A kernel may read any block that starts among them.
func aligned(n int) []float64 {
	x := make([]float64, n+2*(kernel.Block-1))
	skip := -int(uintptr(unsafe.Pointer(unsafe.SliceData(x)))/8) & (kernel.Block - 1)
	return x[skip : skip+n : skip+n]
}

func sized(room *[]float64, n int) []float64 {
	if len(*room) < n {
		*room = aligned(max(n, 2*len(*room)))
	}
	return (*room)[:n]
}

// chunks has the unused ends of large allocations. Every Scalar needs room of its own, and the
// allocator and the collector do far less for one large object than for many small ones.
var chunks = sync.Pool{New: func() any { return new([]float64) }}

// carve returns n zeros, a whole number of blocks, that start a cache line.
func carve(n int) []float64 {
	const chunk = 8<<10 - 2*kernel.Block
	rest := chunks.Get().(*[]float64)
	if len(*rest) < n {
		*rest = aligned(max(n, chunk))
	}
	x := (*rest)[:n:n]
	*rest = (*rest)[n:]
	chunks.Put(rest)
	return x
}

// cut returns n zero values from the front of a chunk, which it renews when that is too short.
func cut[T any](chunk *[]T, n int) []T {
	if len(*chunk) < n {
		*chunk = make([]T, max(n, 256))
	}
	front := (*chunk)[:n:n]
	*chunk = (*chunk)[n:]
	return front
}
