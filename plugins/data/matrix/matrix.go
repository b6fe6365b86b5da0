// Package matrix is the linear algebra that prepares data: dense and sparse rows, Gram matrices and
// their factors and eigenvalues.
//
// Results do not depend on the CPU or on the number of threads: work is split by the matrix's shape
// alone, and products are rounded with float64() so that no compiler fuses them into a sum.
package matrix

import "github.com/optsweep/optsweep/sdk"

// A Matrix is dense or sparse rows. Sparse ones have their columns in ascending order.
type Matrix sdk.Rows

// NewDense returns a dense matrix of zeros.
func NewDense(n, dim int) Matrix { return Matrix(sdk.NewDenseRows(n, dim)) }

// NewSparse returns a sparse matrix with no rows, to be filled by Append and EndRow.
func NewSparse(dim, rows, entries int) Matrix {
	return Matrix{
		Dimension: dim,
		Values:    make([]float64, 0, entries),
		Indices:   make([]int32, 0, entries),
		Starts:    make([]int64, 1, rows+1),
	}
}

// Append adds an entry to the row being built, unless it is zero.
func (m *Matrix) Append(column int, value float64) {
	if value != 0 {
		m.Indices = append(m.Indices, int32(column))
		m.Values = append(m.Values, value)
	}
}

// EndRow ends the row being built.
func (m *Matrix) EndRow() {
	m.Starts = append(m.Starts, int64(len(m.Values)))
	m.Count++
}

// Rows returns m as the SDK's type.
func (m *Matrix) Rows() *sdk.Rows { return (*sdk.Rows)(m) }

// Sparse reports whether only the nonzero entries are stored.
func (m *Matrix) Sparse() bool { return len(m.Starts) > 0 }

// Row returns the stored entries of row i: all of them if the matrix is dense.
func (m *Matrix) Row(i int) []float64 {
	if m.Sparse() {
		return m.Values[m.Starts[i]:m.Starts[i+1]]
	}
	return m.Values[i*m.Rows().Stride():][:m.Dimension]
}

func (m *Matrix) columns(i int) []int32 { return m.Indices[m.Starts[i]:m.Starts[i+1]] }

// Entries iterates over the columns and values of the stored entries of row i.
func (m *Matrix) Entries(i int) func(yield func(int, float64) bool) {
	return func(yield func(int, float64) bool) {
		var columns []int32
		if m.Sparse() {
			columns = m.columns(i)
		}
		for k, value := range m.Row(i) {
			column := k
			if columns != nil {
				column = int(columns[k])
			}
			if !yield(column, value) {
				return
			}
		}
	}
}

// Dot returns the product of row i and x.
func (m *Matrix) Dot(i int, x []float64) float64 {
	row := m.Row(i)
	if !m.Sparse() {
		return sdk.Dot(row, x[:m.Dimension])
	}
	sum := 0.0
	for k, column := range m.columns(i) {
		sum += float64(row[k] * x[column])
	}
	return sum
}

// AddRow adds scale times row i to dst.
func (m *Matrix) AddRow(dst []float64, scale float64, i int) {
	row := m.Row(i)
	if !m.Sparse() {
		sdk.Axpy(dst[:m.Dimension], scale, row)
		return
	}
	for k, column := range m.columns(i) {
		dst[column] += float64(scale * row[k])
	}
}

// Dots sets each out[k] to the Dot of row i with the k-th of the vectors, which lie end to end.
func (m *Matrix) Dots(out []float64, i int, vectors []float64) {
	if !m.Sparse() {
		sdk.Dots(out, vectors, m.Row(i))
		return
	}
	for k := range out {
		out[k] = m.Dot(i, vectors[k*m.Dimension:])
	}
}

// AddOuter adds scales[k] times row i to the k-th of the vectors, which lie end to end.
func (m *Matrix) AddOuter(vectors, scales []float64, i int) {
	if !m.Sparse() {
		sdk.AddOuter(vectors, scales, m.Row(i))
		return
	}
	for k, scale := range scales {
		m.AddRow(vectors[k*m.Dimension:], scale, i)
	}
}

// AddSquares adds scale times the squared entries of row i to dst.
func (m *Matrix) AddSquares(dst []float64, scale float64, i int) {
	for column, value := range m.Entries(i) {
		dst[column] += float64(scale * value * value)
	}
}

// Nonzeros counts the entries that are not zero.
func (m *Matrix) Nonzeros() int {
	count := 0
	for _, value := range m.Values {
		if value != 0 {
			count++
		}
	}
	return count
}

// Range returns 0, 1, ..., n-1.
func Range(n int) []int32 {
	indexes := make([]int32, n)
	for i := range indexes {
		indexes[i] = int32(i)
	}
	return indexes
}

// Scale multiplies x by a number.
func Scale(x []float64, by float64) {
	for j := range x {
		x[j] *= by
	}
}
