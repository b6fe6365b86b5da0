package drorishamir

import (
	"fmt"
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// RoundQuadratic has so many dimensions that the noise keeps every iterate away from the minimizer.
//
//	f(x) = (L/2)·‖x‖²,   x_1 = √(Δ/L)·e_1,   g = ∇f(x) + N(0, σ²I/d),   d = ⌈96·ln(4T/δ)⌉
//	m_1 = LΔ,   m_{t+1} = (1 − Lη_t)²·m_t + L²η_t²σ²
//
// m_t is E‖∇f(x_t)‖², and with probability 1 − δ every iterate has half of that or more. So the floor is
// min_t m_t/2, which implies the proposition's three cases. The steps come from rehearsing the method.
// It covers SGD with any fixed schedule; any other method gets no floor and the note outside_class.
//
// Source: Drori & Shamir (2020), Proposition 2 and Theorem 4.
var RoundQuadratic = sdk.DefineProblem("round_quadratic", roundQuadratic{})

type roundQuadratic struct {
	bowlAttributes
	Dimension *int `param:"dimension" min:"1" max:"10000000" doc:"d; by default as the proof takes it. With less there is no floor."`
}

const proposition2 = "Drori & Shamir 2020, Proposition 2"

func (q roundQuadratic) Build(env *sdk.Env) (*sdk.Instance, error) {
	n, err := steps(env, maxSchedule)
	L := q.Smoothness
	needed := int(math.Ceil(96 * sdk.Log(4*float64(n+1)/q.Failure)))
	d, radius := num.Or(q.Dimension, needed), math.Sqrt(q.InitialGap/L)
	function := sdk.Instance{
		Facts:  q.facts(d, sdk.Constants{sdk.StrongConvexity: L, sdk.QuadraticGrowth: L, sdk.Radius: radius}),
		Oracle: gaussian{bowl{L}, q.Noise}, Start: onAxis(d, radius), Minimizer: make([]float64, d),
		GradientCost: 4 * float64(d), MeasureCost: float64(d),
	}
	planned := function
	planned.Adapt = func(r *sdk.Rehearsal) (*sdk.Instance, error) {
		in := function
		switch schedule, misfit := q.schedule(r, d, n); {
		case misfit != "":
			in.Notes = []sdk.Note{outside(proposition2, misfit)}
		case d < needed:
			in.Notes = []sdk.Note{{Name: "no_floor", Text: fmt.Sprintf("the proof needs a dimension of %d", needed)}}
		default:
			in.Floors = q.floors(q.leastMean(schedule)/2, proposition2)
		}
		return &in, nil
	}
	return &planned, err
}

// leastMean returns min_t m_t.
func (q roundQuadratic) leastMean(schedule []float64) float64 {
	m := q.Smoothness * q.InitialGap
	least := m
	for _, eta := range schedule {
		h := float64(q.Smoothness * eta)
		if m = math.FMA(num.Square(1-h), m, num.Square(h*q.Noise)); m < least {
			least = m
		}
	}
	return least
}
