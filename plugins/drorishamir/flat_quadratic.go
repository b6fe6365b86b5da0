package drorishamir

import (
	"fmt"
	"math"
	"slices"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// FlatQuadratic is so flat that all of a schedule's steps together get less than halfway down.
//
//	f(x) = x[1]²/(4S),   S = max{1/L, Σ η_t},   x_1 = √(ΔS)·e_1,   g = ∇f(x) + N(0, σ²I/d)
//	d = ⌈100·Φ⁻¹(1 − δ/T)²·σ²(T − 1)/(L²ΔS)⌉
//
// With probability 1 − δ, every iterate has ‖∇f‖² ≥ Δ/(25S). Only x[1] matters, so runs have one
// dimension and the variance σ²/d. The steps come from rehearsing the method. The proposition covers SGD
// with any fixed schedule within [0, 1/L]; any other method gets no floor and the note outside_class.
// One that has no schedule gets S = √(T − 1)/L.
//
// Source: Drori & Shamir (2020), Proposition 1 and Theorem 4.
var FlatQuadratic = sdk.DefineProblem("flat_quadratic", flatQuadratic{})

type flatQuadratic struct {
	bowlAttributes
	Spread *int `param:"noise_dimension" min:"1" doc:"d; by default as the proof takes it. With less there is no floor."`
}

const proposition1 = "Drori & Shamir 2020, Proposition 1"

func (q flatQuadratic) Build(env *sdk.Env) (*sdk.Instance, error) {
	n, err := steps(env, maxSchedule)
	return &sdk.Instance{
		Facts: q.facts(1, sdk.Constants{}), Minimizer: []float64{0}, GradientCost: 10, MeasureCost: 5,
		Adapt: func(r *sdk.Rehearsal) (*sdk.Instance, error) { return q.around(r, n), nil },
	}, err
}

func (q flatQuadratic) around(r *sdk.Rehearsal, steps int) *sdk.Instance {
	L, n := q.Smoothness, float64(steps)
	schedule, misfit := q.schedule(r, 1, steps)
	total := math.Sqrt(n) / L
	if misfit == "" {
		total = 0
		for _, eta := range schedule {
			total += eta
		}
		total = max(1/L, total)
		if slack := float64(rounding * total); slices.Min(schedule) < -slack || slices.Max(schedule) > 1/L+slack {
			misfit = fmt.Sprintf("its steps range from %.7g to %.7g, and so leave [0, 1/L]", slices.Min(schedule), slices.Max(schedule))
		}
	}
	quantile := math.Sqrt2 * math.Erfcinv(2*q.Failure/(n+1))
	needed := max(1, math.Ceil(100*num.Square(quantile*q.Noise/L)*n/(q.InitialGap*total)))
	d := needed
	if q.Spread != nil {
		d = float64(*q.Spread)
	}
	in := &sdk.Instance{
		Facts:  q.facts(1, sdk.Constants{sdk.StrongConvexity: 1 / (2 * total)}),
		Oracle: gaussian{bowl{1 / (2 * total)}, q.Noise / math.Sqrt(d)}, Start: []float64{math.Sqrt(q.InitialGap * total)}, Minimizer: []float64{0},
		Notes: []sdk.Note{{Name: "parameters", Text: fmt.Sprintf("S = %.7g, d = %.0f", total, d)}},
	}
	switch {
	case misfit != "":
		in.Notes = append(in.Notes, outside(proposition1, misfit))
	case d < needed:
		in.Notes = append(in.Notes, sdk.Note{Name: "no_floor", Text: fmt.Sprintf("the proof needs a noise_dimension of %.0f", needed)})
	default:
		in.Floors = q.floors(q.InitialGap/(25*total), proposition1)
	}
	return in
}
