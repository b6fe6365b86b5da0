// Package loss holds the losses of one sample as functions of a model's outputs.
package loss

import (
	"math"
	"slices"

	"github.com/optsweep/optsweep/sdk"
)

// A Loss is a smooth convex function of one or more outputs z and of a target.
type Loss interface {
	Shape() Shape
	// Eval returns the loss, and fills slope with its gradient and state with what describes its Hessian.
	Eval(target float64, z, slope, state []float64) float64
	// Bend multiplies u by the Hessian.
	Bend(state, u []float64)
	// Diagonal returns the Hessian's diagonal entry for one entry of the state.
	Diagonal(state float64) float64
}

// Shape is what holds of a loss at every z.
type Shape struct {
	Outputs int
	// MaxCurvature and MinCurvature bound the eigenvalues of the Hessian.
	MaxCurvature, MinCurvature float64
	// MaxThird bounds the third derivative; it is +Inf if no bound is known.
	MaxThird float64
	// MaxSlope bounds the norm of the gradient; it may be +Inf.
	MaxSlope float64
	// SeparatedBelow is a value under which the loss falls to 0 as z is scaled up; 0 if there is none.
	SeparatedBelow float64
}

// separated is just under log 2, the loss of a tie between two classes.
const separated = 0.69

type scalar struct{}

func (scalar) Bend(state, u []float64)        { u[0] *= state[0] }
func (scalar) Diagonal(state float64) float64 { return state }

// Squared is (z − target)²/2.
type Squared struct{ scalar }

// Shape implements [Loss].
func (Squared) Shape() Shape {
	return Shape{Outputs: 1, MaxCurvature: 1, MinCurvature: 1, MaxSlope: math.Inf(1)}
}

// Eval implements [Loss].
func (Squared) Eval(target float64, z, slope, state []float64) float64 {
	slope[0], state[0] = z[0]-target, 1
	return slope[0] * slope[0] / 2
}

// Logistic is log(1 + exp(−z)). It ignores the target: z is already multiplied by the ±1 label.
type Logistic struct{ scalar }

// Shape implements [Loss].
func (Logistic) Shape() Shape {
	return Shape{Outputs: 1, MaxCurvature: 0.25, MaxThird: 1 / (6 * math.Sqrt(3)), MaxSlope: 1, SeparatedBelow: separated}
}

// Eval implements [Loss].
func (Logistic) Eval(_ float64, z, slope, state []float64) float64 {
	e := sdk.Exp(-math.Abs(z[0]))
	slope[0], state[0] = -e/(1+e), e/(1+e)/(1+e)
	if z[0] < 0 {
		slope[0] = -1 / (1 + e)
	}
	return max(-z[0], 0) + log1p(e)
}

// Softmax is the cross entropy log Σ exp(z_k) − z_target over a number of classes.
type Softmax struct{ Classes int }

// Shape implements [Loss]. The curvature is at most 1/2 by Böhning (1992).
func (s Softmax) Shape() Shape {
	return Shape{Outputs: s.Classes, MaxCurvature: 0.5, MaxThird: math.Inf(1), MaxSlope: math.Sqrt2, SeparatedBelow: separated}
}

// Eval implements [Loss]. The state is the classes' probabilities.
func (s Softmax) Eval(target float64, z, slope, state []float64) float64 {
	top := s.Exponents(z, state)
	sdk.ExpAll(state)
	return z[top] - z[int(target)] + log1p(s.Slope(target, top, slope, state))
}

// Exponents is the first part of Eval: it sets the state to z less its largest entry, whose place it returns.
func (Softmax) Exponents(z, state []float64) (top int) {
	for k := range z {
		if z[k] > z[top] {
			top = k
		}
	}
	for k := range z {
		state[k] = z[k] - z[top]
	}
	return top
}

// Slope is the next part, once the state has been exponentiated. It returns the sum of all but its top entry.
func (Softmax) Slope(target float64, top int, slope, state []float64) (belowTop float64) {
	// Sums leave out the term that may be near 1, so that small losses and slopes keep their digits.
	label, wrong := int(target), 0.0
	for k := range state {
		if k != top {
			belowTop += state[k]
		}
		if k != label {
			wrong += state[k]
		}
	}
	share := 1 / (1 + belowTop)
	for k := range state {
		state[k] *= share
		slope[k] = state[k]
	}
	slope[label] = -wrong * share
	return belowTop
}

// Bend implements [Loss].
func (Softmax) Bend(state, u []float64) {
	mean := 0.0
	for k, p := range state {
		mean += float64(p * u[k])
	}
	for k, p := range state {
		u[k] = p * (u[k] - mean)
	}
}

// Diagonal implements [Loss].
func (Softmax) Diagonal(p float64) float64 { return p * (1 - p) }

// Mistake is the chance that the largest output is not the target's, with ties broken at random. A
// single output is a margin, as for [Logistic].
func Mistake(target float64, z []float64) float64 {
	if len(z) == 1 {
		target, z = 0, []float64{z[0], 0}
	}
	top, ties := slices.Max(z), 0.0
	if z[int(target)] != top {
		return 1
	}
	for _, value := range z {
		if value == top {
			ties++
		}
	}
	return 1 - 1/ties
}

// log1p is log(1 + x), with the rounding of 1 + x divided out.
func log1p(x float64) float64 {
	u := 1 + x
	if u == 1 {
		return x
	}
	return sdk.Log(u) * x / (u - 1)
}
