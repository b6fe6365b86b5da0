// Package solve finds the optimum and the constants of a linear model: right to rounding, or not at all.
package solve

import (
	"slices"

	"github.com/optsweep/optsweep/plugins/data/matrix"
	"github.com/optsweep/optsweep/plugins/loss"
	"github.com/optsweep/optsweep/sdk"
)

// An Objective is F(x) = Σ weight·loss(target, X·row) + (L2/2)·|x|², where x holds the rows of the
// matrix X one after another, one for each output of the loss. The weights are positive and add up to 1.
type Objective struct {
	Rows             *matrix.Operator
	Targets, Weights []float64
	Loss             loss.Loss
	L2               float64
}

// Value returns F(x).
func (o Objective) Value(x []float64) float64 {
	l2 := o.L2
	o.L2 = 0
	e := newEvaluator(o)
	e.moveTo(o.seen(x))
	return e.value + float64(l2/2*sdk.Dot(x, x))
}

// seen returns the entries of x that belong to the columns which the rows have kept.
func (o Objective) seen(x []float64) []float64 {
	picked := make([]float64, 0, o.Loss.Shape().Outputs*o.Rows.Dimension)
	for block := range slices.Chunk(x, o.Rows.FullDimension) {
		for _, column := range o.Rows.Columns {
			picked = append(picked, block[column])
		}
	}
	return picked
}

// An evaluator holds an objective's value and derivatives at one point.
type evaluator struct {
	Objective
	outputs, size int

	z, slopes, states []float64 // One for each row and output.
	losses            []float64 // One for each row, not weighted.
	value             float64
}

func newEvaluator(o Objective) *evaluator {
	k, n := o.Loss.Shape().Outputs, o.Rows.Count
	return &evaluator{
		Objective: o, outputs: k, size: k * o.Rows.Dimension,
		z: make([]float64, n*k), slopes: make([]float64, n*k), states: make([]float64, n*k), losses: make([]float64, n),
	}
}

// block returns the part of a vector that belongs to output k.
func (e *evaluator) block(x []float64, k int) []float64 {
	return x[k*e.Rows.Dimension:][:e.Rows.Dimension]
}

// of returns row i's entries of a vector with one entry for each row and output.
func (e *evaluator) of(x []float64, i int) []float64 { return x[i*e.outputs:][:e.outputs] }

// predict sets z to the outputs of every row under x.
func (e *evaluator) predict(z, x []float64) {
	e.Rows.Pass(nil, x, e.outputs, func(i int, u []float64) { copy(e.of(z, i), u) })
}

// moveTo evaluates the objective at x.
func (e *evaluator) moveTo(x []float64) {
	e.predict(e.z, x)
	e.evaluate(x)
}

// evaluate is moveTo for an x whose outputs are in e.z already.
func (e *evaluator) evaluate(x []float64) {
	weighted := make([]float64, e.Rows.Count)
	matrix.EachRow(e.Rows.Count, func(i int) {
		e.losses[i] = e.Loss.Eval(e.Targets[i], e.of(e.z, i), e.of(e.slopes, i), e.of(e.states, i))
		weighted[i] = e.Weights[i] * e.losses[i]
	})
	e.value = matrix.Total(weighted) + float64(e.L2/2*sdk.Dot(x, x))
}

// gradient sets dst to the gradient at the present point, which is x.
func (e *evaluator) gradient(dst, x []float64) {
	e.Rows.Pass(dst, nil, e.outputs, func(i int, u []float64) {
		copy(u, e.of(e.slopes, i))
		matrix.Scale(u, e.Weights[i])
	})
	sdk.Axpy(dst, e.L2, x)
}

// hessianTimes sets dst to the product of v and the Hessian at the present point.
func (e *evaluator) hessianTimes(dst, v []float64) {
	e.Rows.Pass(dst, v, e.outputs, func(i int, u []float64) {
		e.Loss.Bend(e.of(e.states, i), u)
		matrix.Scale(u, e.Weights[i])
	})
	sdk.Axpy(dst, e.L2, v)
}

// curvature is the weight of row i in output k's diagonal block of the Hessian.
func (e *evaluator) curvature(i, k int) float64 {
	return e.Weights[i] * e.Loss.Diagonal(e.states[i*e.outputs+k])
}

// squares returns for each output and column the sum of weight(i, k) times the squared entries, plus L2.
func (e *evaluator) squares(weight func(i, k int) float64) []float64 {
	squares := make([]float64, e.size)
	e.Rows.SumSquares(squares, e.outputs, func(i int, u []float64) {
		for k := range u {
			u[k] = weight(i, k)
		}
	})
	for j := range squares {
		squares[j] += e.L2
	}
	return squares
}

// slopeSquare is the weighted mean of the slopes' squared norms at the present point.
func (e *evaluator) slopeSquare() float64 {
	terms := make([]float64, e.Rows.Count)
	for i := range terms {
		terms[i] = e.Weights[i] * sdk.Dot(e.of(e.slopes, i), e.of(e.slopes, i))
	}
	return matrix.Total(terms)
}
