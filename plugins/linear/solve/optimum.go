package solve

import (
	"slices"

	"github.com/optsweep/optsweep/plugins/loss"
	"github.com/optsweep/optsweep/sdk"
)

// An Optimum is what is known of the least value of an objective.
type Optimum struct {
	// Known says whether Value is the infimum F*.
	Known bool
	Value float64
	// Point attains F*; it is empty if no point does. If several do, Nearest says whether it is the one
	// nearest to the start.
	Point   []float64
	Nearest bool
	// Remark explains what is unknown or unusual.
	Remark string
}

// Minimize solves for the optimum. The start, which may be empty for zeros, only chooses among minimizers.
func Minimize(o Objective, start []float64) Optimum {
	n, dim := newNewton(o), o.Rows.FullDimension
	switch n.minimize() {
	case unsolved:
		return Optimum{Remark: "F* is unknown: the solver did not reach it to rounding. " +
			`More l2, or transform "standardize", makes it easier`}
	case separable:
		return Optimum{Known: true, Remark: "the classes are separable, so F* is 0 and there is no minimizer"}
	case approached:
		return Optimum{Known: true, Value: n.value, Remark: "some rows are separable, so F* is approached at infinity and there is no minimizer"}
	}

	optimum := Optimum{Known: true, Value: n.value, Point: make([]float64, n.outputs*dim), Nearest: true}
	if n.value <= 1e-24*n.firstValue {
		optimum.Value = 0 // The model fits every row to 12 digits.
	}
	if o.L2 == 0 {
		copy(optimum.Point, start) // What the rows cannot see stays as it starts.
		optimum.Nearest, optimum.Remark = n.moveNearest(o.seen(optimum.Point))
	}
	for k := range n.outputs {
		for j, column := range o.Rows.Columns {
			optimum.Point[k*dim+int(column)] = n.block(n.x, k)[j]
		}
	}
	return optimum
}

// moveNearest moves the minimizer n.x to the one nearest the start, where gradient methods end up.
func (n *newton) moveNearest(start []float64) (nearest bool, remark string) {
	for k := range n.outputs {
		if n.outputs > 1 { // Softmax cannot see what the blocks have in common.
			for l := range n.outputs {
				sdk.Axpy(n.block(n.x, l), 1/float64(n.outputs), n.block(start, k))
			}
		}
	}
	if n.Rows.Dimension <= min(n.Rows.Count, maxSquare) && n.Rows.Gram(n.Weights).Factor(1e-11).LeastPivot > 1e-7 {
		for j, scale := range n.scales {
			if scale == 0 {
				n.x[j] = start[j]
			}
		}
		return true, ""
	}

	// The shortest way from the start to the same outputs lies in the span of the rows.
	moved := slices.Clone(start)
	for k := range n.outputs {
		way := slices.Clone(n.block(n.x, k))
		sdk.Axpy(way, -1, n.block(start, k))
		targets := make([]float64, n.Rows.Count)
		n.Rows.Pass(nil, way, 1, func(i int, u []float64) { targets[i] = u[0] })
		shortest := newNewton(Objective{Rows: n.Rows, Targets: targets, Weights: n.Weights, Loss: loss.Squared{}})
		shortest.preconditioner = identity{}
		if shortest.minimize() != attained {
			return false, "the columns are dependent, or nearly so, and the minimizer nearest to the start was not found: radius is a bound"
		}
		sdk.Axpy(n.block(moved, k), 1, shortest.x)
	}
	n.x = moved
	return true, "of several minimizers, x* is the one nearest to the start"
}
