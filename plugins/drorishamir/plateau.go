package drorishamir

import (
	"fmt"
	"math"
	"slices"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// Plateau is a slope between two plateaus, with a start from which the method ends on its steepest point.
//
//	f(x) = Δ·s(x[1]/w),   w = √(2Δ/L),   g = ∇f(x) + N(0, σ²I/d)
//	s(y) = y − 2y³/3 for |y| ≤ ½,   sign(y)·(½ − (2/3)·(1 − |y|)₊³) beyond
//
// The start comes from bisection, on rehearsals without noise. However many steps there are, the
// gradient at the output is then Δ/w, and the floor is the theorem's half of that. With noise the
// theorem needs a dimension that it does not state, so there is no floor. It covers deterministic
// methods whose output is continuous in the start; any other gets the note outside_class.
//
// Source: Drori & Shamir (2020), Theorem 1, where L = 2 and Δ = 1.
var Plateau = sdk.DefineProblem("plateau", plateau{})

type plateau struct {
	Smoothness float64 `param:"smoothness" default:"2" above:"0" doc:"L."`
	InitialGap float64 `param:"initial_gap" default:"1" above:"0" doc:"Δ, the height between the plateaus."`
	Noise      float64 `param:"noise" default:"0" min:"0" doc:"σ."`
	Dimension  int     `param:"dimension" default:"1" min:"1" max:"10000000" doc:"d, over which the noise is spread."`
}

const theorem1 = "Drori & Shamir 2020, Theorem 1"

func (p plateau) Build(*sdk.Env) (*sdk.Instance, error) {
	f := slope{height: p.InitialGap, width: math.Sqrt(2 * p.InitialGap / p.Smoothness)}
	facts := sdk.Facts{Dimension: p.Dimension, Nonconvex: true, Constants: oneObjective(p.Noise, sdk.Constants{
		sdk.Smoothness: p.Smoothness, sdk.HessianSmoothness: 2 * p.Smoothness / f.width, sdk.InitialGap: p.InitialGap, sdk.Optimum: -p.InitialGap / 2,
	})}
	return &sdk.Instance{Facts: facts, Adapt: func(r *sdk.Rehearsal) (*sdk.Instance, error) {
		start, misfit := badStart(f.width, func(start float64, seed int) float64 {
			return r.Run(sdk.Trial{Start: onAxis(p.Dimension, start), Seed: seed, Gradient: func(g, x []float64, _ *sdk.Draw) { f.Gradient(g, x) }})[0]
		})
		in := &sdk.Instance{
			Facts: facts, Oracle: gaussian{sdk.Plain(f), p.Noise}, Start: onAxis(p.Dimension, start),
			Notes: []sdk.Note{{Name: "start", Text: fmt.Sprint(start)}},
		}
		switch {
		case misfit != "":
			in.Notes = append(in.Notes, outside(theorem1, misfit))
		case p.Noise > 0:
			in.Notes = append(in.Notes, sdk.Note{Name: "no_floor", Text: "with noise the theorem needs a dimension that it does not state"})
		default:
			in.Floors = outputFloors(f.height/f.width/2, theorem1)
		}
		return in, nil
	}}, nil
}

// badStart returns a start whose output is 0, or the nearest to one and why there is none.
func badStart(width float64, output func(start float64, seed int) float64) (start float64, misfit string) {
	// From far out on a plateau, a method that moves only so far on zero gradients stays on its side.
	high := width
	for !(output(-high, 0) < 0 && output(high, 0) > 0) {
		if high *= 2; high > 0x1p40*width {
			return 0, "on zero gradients it moves without bound, or forgets its start"
		}
	}
	low := -high
	for high-low > 0x1p-60*width {
		middle := (low + high) / 2
		if middle == low || middle == high {
			break
		}
		if output(middle, 0) < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	reached := output(high, 0)
	if slices.ContainsFunc([]int{1, 2, 3, 4, 5, 6, 7, 8}, func(seed int) bool { return output(high, seed) != reached }) {
		return high, "its output depends on its own coins"
	}
	if !(reached-output(low, 0) <= 1e-3*width) {
		return high, fmt.Sprintf("its output jumps as the start passes %.7g, or changes faster there than float64 can follow", high)
	}
	return high, ""
}

// slope is height·s(x[1]/width).
type slope struct{ height, width float64 }

func (f slope) Loss(x []float64) float64 {
	y := x[0] / f.width
	if a := math.Abs(y); a > 0.5 {
		return f.height * math.Copysign(0.5-2*cube(max(0, 1-a))/3, y)
	}
	return f.height * (y - 2*cube(y)/3)
}

func (f slope) Gradient(g, x []float64) {
	if a := math.Abs(x[0] / f.width); a > 0.5 {
		g[0] = f.height / f.width * 2 * num.Square(max(0, 1-a))
	} else {
		g[0] = f.height / f.width * (1 - float64(2*num.Square(a)))
	}
}
