package matrix

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/optsweep/optsweep/sdk"
)

// gonum's eigensolver rounds differently on amd64 and arm64, and eigenvalues set step sizes. This one
// has the same bits on both: Householder reflections, then the implicit QR algorithm with Wilkinson's shift.

var errEigen = errors.New("the eigenvalues cannot be computed: the values are too large")

// Eigenvalues returns the eigenvalues in ascending order.
func (s Symmetric) Eigenvalues() ([]float64, error) {
	values, err := s.diagonalize(nil)
	slices.Sort(values)
	return values, err
}

// Eigen returns the eigenvalues in ascending order, and their vectors.
func (s Symmetric) Eigen() (values []float64, vectors [][]float64, err error) {
	basis := zeroSquare(len(s))
	for i := range basis {
		basis[i][i] = 1
	}
	unsorted, err := s.diagonalize(basis)
	order := Range(len(unsorted))
	slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(unsorted[i], unsorted[j]) })
	for _, i := range order {
		values, vectors = append(values, unsorted[i]), append(vectors, basis[i])
	}
	return values, vectors, err
}

func zeroSquare(n int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, n*n), max(n, 1)))
}

// diagonalize returns the eigenvalues, and turns the rows of an identity matrix, if given, into their vectors.
func (s Symmetric) diagonalize(basis [][]float64) ([]float64, error) {
	peak := 0.0
	for _, row := range s {
		for _, value := range row {
			peak = max(peak, math.Abs(value))
		}
	}
	if !(peak <= math.MaxFloat64/float64(len(s)+1)) {
		return nil, errEigen
	}
	// With the largest entry near 1, no square overflows, and one that underflows does not matter.
	_, exponent := math.Frexp(peak)
	a := zeroSquare(len(s))
	for i, row := range s {
		for j, value := range row {
			a[i][j] = math.Ldexp(value, -exponent)
			a[j][i] = a[i][j]
		}
	}
	diagonal, beside := tridiagonalize(a, basis)
	for last := len(a) - 1; last > 0; {
		first := last
		for first > 0 && math.Abs(beside[first-1]) > negligible {
			first--
		}
		if first == last {
			last--
		} else {
			qrStep(diagonal, beside, basis, first, last)
		}
	}
	for i, value := range diagonal {
		diagonal[i] = math.Ldexp(value, exponent)
	}
	return diagonal, nil
}

// negligible is an entry below the rounding of the largest one.
const negligible = 0x1p-54

// tridiagonalize overwrites a, and returns the diagonal and the entries beside it.
func tridiagonalize(a, basis [][]float64) (diagonal, beside []float64) {
	diagonal, beside = make([]float64, len(a)), make([]float64, len(a))
	for k := range a {
		diagonal[k] = a[k][k]
		v, below := a[k][k+1:], a[k+1:]
		norm := math.Sqrt(sdk.Dot(v, v))
		if norm <= negligible {
			continue
		}
		// The reflection I − v·vᵀ, with |v|² = 2, takes the row to a multiple of e₁.
		beside[k] = -math.Copysign(norm, v[0])
		v[0] -= beside[k]
		Scale(v, math.Sqrt(2/sdk.Dot(v, v)))
		w := make([]float64, len(v))
		for i, row := range below {
			w[i] = sdk.Dot(row[k+1:], v)
		}
		sdk.Axpy(w, -sdk.Dot(w, v)/2, v)
		for i, row := range below {
			sdk.Axpy(row[k+1:], -v[i], w)
			sdk.Axpy(row[k+1:], -w[i], v)
		}
		if basis != nil {
			along := make([]float64, len(a))
			for i, row := range basis[k+1:] {
				sdk.Axpy(along, v[i], row)
			}
			for i, row := range basis[k+1:] {
				sdk.Axpy(row, -v[i], along)
			}
		}
	}
	return diagonal, beside
}

// qrStep chases a bulge down the rows from first to last, with one rotation for each pair.
func qrStep(d, e []float64, basis [][]float64, first, last int) {
	half, corner := float64((d[last-1]-d[last])/2), e[last-1]
	shift := d[last] - corner*corner/(half+math.Copysign(length(half, corner), half))
	x, bulge := d[first]-shift, e[first]
	for k := first; k < last; k++ {
		r, c, s := length(x, bulge), 1.0, 0.0
		if r > 0 {
			c, s = x/r, bulge/r
		}
		if k > first {
			e[k-1] = r
		}
		t := math.FMA(s, d[k+1]-d[k], 2*c*e[k])
		d[k], d[k+1], e[k] = math.FMA(s, t, d[k]), math.FMA(-s, t, d[k+1]), math.FMA(c, t, -e[k])
		if k+1 < last {
			x, bulge, e[k+1] = e[k], s*e[k+1], c*e[k+1]
		}
		if basis != nil {
			lower := basis[k+1]
			for j, upper := range basis[k] {
				basis[k][j], lower[j] = float64(c*upper)+float64(s*lower[j]), float64(c*lower[j])-float64(s*upper)
			}
		}
	}
}

func length(x, y float64) float64 { return math.Sqrt(float64(x*x) + float64(y*y)) }
