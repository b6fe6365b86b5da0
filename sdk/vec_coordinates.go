package sdk

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/optsweep/optsweep/sdk/internal/kernel"
	"github.com/optsweep/optsweep/sdk/internal/largest"
)

// The operations here work coordinate by coordinate. All of them pass NaN on, so that none can hide
// a divergence.

// Mul sets x to the product of a and b in each coordinate.
func (x Vec) Mul(a, b Vec) { x.pair(a, b, kernel.Active.Mul) }

// Div sets x to a/b in each coordinate.
func (x Vec) Div(a, b Vec) {
	x.pair(a, b, kernel.Active.Div)
	x.clearPadding()
}

// Min sets x to the smaller of a and b in each coordinate.
func (x Vec) Min(a, b Vec) { x.pair(a, b, kernel.Active.Min) }

// Max sets x to the larger of a and b in each coordinate.
func (x Vec) Max(a, b Vec) { x.pair(a, b, kernel.Active.Max) }

// Less sets x to 1 in the coordinates where a < b, and to 0 in the others.
func (x Vec) Less(a, b Vec) { x.pair(a, b, kernel.Active.Less) }

// Sqrt sets x to the square root of each coordinate of a.
func (x Vec) Sqrt(a Vec) { x.single(a, kernel.Active.Sqrt) }

// Abs sets x to the absolute value of each coordinate of a.
func (x Vec) Abs(a Vec) { x.single(a, kernel.Active.Abs) }

// Sign sets x to −1, 0 or 1 by the sign of each coordinate of a, and to NaN where a is infinite.
func (x Vec) Sign(a Vec) { x.single(a, kernel.Active.Sign) }

// Exp sets x to the exponential of each coordinate of a.
func (x Vec) Exp(a Vec) {
	x.single(a, kernel.Active.Exp)
	x.clearPadding()
}

// Log sets x to the natural logarithm of each coordinate of a.
func (x Vec) Log(a Vec) {
	x.single(a, kernel.Active.Log)
	x.clearPadding()
}

// Floor sets x to each coordinate of a, rounded down.
func (x Vec) Floor(a Vec) { x.single(a, kernel.Active.Floor) }

// Clamp sets x to each coordinate of a, kept within ±limit.
func (x Vec) Clamp(a Vec, limit float64) {
	x.single(a, func(dst, from []float64) { kernel.Active.Clamp(dst, from, math.Abs(limit)) })
}

// Map sets x to f of each coordinate of a. It is slower than the other methods.
func (x Vec) Map(a Vec, f func(float64) float64) {
	s := x.writable()
	from := s.read(a)
	for c, column := range s.overwrite(x.v) {
		for i, value := range from[c][:s.dim*s.width] {
			column[i] = f(value)
		}
	}
	x.clearPadding()
}

func (x Vec) single(a Vec, f func(dst, x []float64)) {
	x.pair(a, a, func(dst, from, _ []float64) { f(dst, from) })
}

func (x Vec) pair(a, b Vec, f func(dst, a, b []float64)) {
	s := x.writable()
	left, right, dst := s.read(a), s.read(b), s.overwrite(x.v)
	if min(x.v.adjacent, a.v.adjacent, b.v.adjacent) >= s.n {
		f(s.flat(x.v), s.flat(a.v), s.flat(b.v))
		return
	}
	for c, column := range dst {
		f(column, left[c], right[c])
	}
}

// clearPadding follows an operation that may not keep zero at zero, which dot products rely on.
func (x Vec) clearPadding() {
	if s := x.v.scope; s.size > s.dim*s.width {
		for _, column := range x.v.columns[:s.n] {
			clear(column[s.dim:])
		}
	}
}

// Shift sets coordinate j of x to coordinate j + by of a, or to 0 if there is none.
func (x Vec) Shift(a Vec, by int) {
	s := x.writable()
	from := s.read(a)
	for c, column := range s.overwrite(x.v) {
		shift(column, from[c][:s.dim*s.width], by*s.width)
	}
}

func shift(to, from []float64, by int) {
	n := len(from)
	if gap := min(n, max(by, -by)); by >= 0 {
		copy(to, from[gap:])
		clear(to[n-gap:])
	} else {
		copy(to[gap:n], from)
		clear(to[:gap])
	}
}

// LessNext sets coordinate j of x to k·(a_j − a_{j+1}), with 0 after the last.
func (x Vec) LessNext(a Vec, k float64) { x.differences(a, k, 1) }

// LessPrevious sets coordinate j of x to k·(a_j − a_{j−1}), with 0 before the first.
func (x Vec) LessPrevious(a Vec, k float64) { x.differences(a, k, -1) }

func (x Vec) differences(a Vec, k float64, by int) {
	s := x.writable()
	from := s.read(a)
	if s.width > 1 {
		kernel.Active.Differences(s.overwrite(x.v), from, s.size, k, by > 0)
		return
	}
	const short = 32 // below this, the kernels would mostly wait for each other's stores
	gap := sized(&s.rowRoom.margins, s.size)
	for c, column := range s.overwrite(x.v) {
		if s.dim < short {
			shortDifferences(column, from[c][:s.dim], k, by)
			continue
		}
		shift(gap, from[c][:s.dim], by)
		kernel.Active.Blend(gap, 1, from[c], -1, gap)
		kernel.Active.Affine(column, k, gap, negativeZero)
	}
	x.clearPadding()
}

func shortDifferences(dst, x []float64, k float64, by int) {
	dst, neighbour := dst[:len(x)], 0.0
	if by < 0 {
		for j, own := range x {
			dst[j], neighbour = k*(own-neighbour), own
		}
		return
	}
	for j := len(x) - 1; j >= 0; j-- {
		dst[j], neighbour = k*(x[j]-neighbour), x[j]
	}
}

// At returns coordinate j of x, counted from 0.
func (x Vec) At(j int) Scalar {
	s := x.live().scope
	s.checkCoordinate(j)
	numbers := s.newNumbers()
	for c, column := range s.read(x) {
		copy(numbers[c*s.width:], column[j*s.width:][:s.width])
	}
	return s.scalar(numbers)
}

// SetAt sets coordinate j of x, counted from 0.
func (x Vec) SetAt(j int, a Scalar) {
	s := x.writable()
	s.checkCoordinate(j)
	s.read(x)
	values := a.expand(len(s.ones))
	for c, column := range s.overwrite(x.v) {
		copy(column[j*s.width:][:s.width], values[c*s.width:])
	}
}

// AddAt adds a to coordinate j of x, counted from 0.
func (x Vec) AddAt(j int, a Scalar) {
	s := x.writable()
	s.checkCoordinate(j)
	s.read(x)
	values := s.orOnes(s.numbersOf(a.lanes))
	for c, column := range s.overwrite(x.v) {
		lanes := column[j*s.width:][:s.width]
		for i, value := range values[c*s.width:][:len(lanes)] {
			lanes[i] += float64(a.k * value)
		}
	}
}

// ScaleAt multiplies coordinate j of x, counted from 0, by a. Where there is none, it does nothing.
func (x Vec) ScaleAt(j, a Scalar) {
	s := x.writable()
	s.read(x)
	places, factors, end := s.orOnes(s.numbersOf(j.lanes)), s.orOnes(s.numbersOf(a.lanes)), float64(s.dim)
	for c, column := range s.overwrite(x.v) {
		for lane, place := range places[c*s.width:][:s.width] {
			if place *= j.k; place >= 0 && place < end {
				column[int(place)*s.width+lane] *= a.k * factors[c*s.width+lane]
			}
		}
	}
}

func (s *scope) checkCoordinate(j int) {
	if j < 0 || j >= s.dim {
		fail("there is no coordinate %d in a vector of %d", j, s.dim)
	}
}

// Edit calls f with the coordinates of x in each run and on each machine, to change as it likes.
func (x Vec) Edit(f func(x []float64)) { x.edit(func(_ int, x []float64) { f(x) }) }

func (x Vec) edit(f func(lane int, x []float64)) {
	s := x.writable()
	s.read(x)
	s.eachLane(s.overwrite(x.v), true, f)
}

// KeepLargest sets all but the k coordinates of the greatest magnitude to zero. Ties go to the lower
// index, and NaN counts as infinite.
func (x Vec) KeepLargest(k int) {
	const listed = 32 // a longer list of the largest is slower than selecting in each lane
	s := x.writable()
	if s.checkCoordinate(k - 1); s.width > 1 && k <= listed {
		s.read(x)
		kernel.Active.KeepLargest(s.overwrite(x.v), s.size, sized(&s.rowRoom.margins, k*kernel.Block))
		return
	}
	if s.selector == nil || s.selector.K != k {
		s.selector = largest.NewSelector(k, s.dim)
	}
	x.Edit(s.selector.Keep)
}

// Reduce returns f of the coordinates of x in each run and on each machine. It must not change them.
func (x Vec) Reduce(f func(x []float64) float64) Scalar {
	s := x.live().scope
	numbers := s.newNumbers()
	s.eachLane(s.read(x), false, func(i int, x []float64) { numbers[i] = f(x) })
	return s.scalar(numbers)
}

// Progress returns the number, counted from 1, of the last coordinate of x whose magnitude is above
// the threshold or NaN, or 0 if there is none. It is π_α of Woodworth (2021), §3.1.
func (x Vec) Progress(threshold float64) Scalar {
	s := x.live().scope
	numbers := s.newNumbers()
	if s.width > 1 {
		kernel.Active.Progress(numbers, s.read(x), s.dim, float64(s.dim), threshold)
		return s.scalar(numbers)
	}
	for c, column := range s.read(x) {
		j := len(trimZeros(column[:s.dim]))
		for j > 0 && math.Abs(column[j-1]) <= threshold {
			j--
		}
		numbers[c] = float64(j)
	}
	return s.scalar(numbers)
}

// trimZeros drops the +0s at the end of x. On a chain they are nearly all of it, and package bytes
// compares long stretches with SIMD instructions. A short x is not worth that call.
func trimZeros(x []float64) []float64 {
	for _, stretch := range [...]int{len(zeroBytes) / 8, 64, 8} {
		for len(x) >= 2*stretch && bytes.Equal(unsafe.Slice((*byte)(unsafe.Pointer(&x[len(x)-stretch])), 8*stretch), zeroBytes[:8*stretch]) {
			x = x[:len(x)-stretch]
		}
	}
	for len(x) > 0 && math.Float64bits(x[len(x)-1]) == 0 {
		x = x[:len(x)-1]
	}
	return x
}

var zeroBytes [4096]byte
