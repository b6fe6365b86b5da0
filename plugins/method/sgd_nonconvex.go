package method

import (
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// NonconvexSGD returns the step size that minimizes the bound of Drori & Shamir (2020), Theorem 8.
func (s Setting) NonconvexSGD() Theorem {
	L := s.Constant(sdk.Smoothness)
	return s.stationarity(sdk.Steady(Least(1/L, math.Sqrt(2*s.Gap()/(float64(s.Steps)*L*s.Variance())))))
}

// stationarity bounds min_t E‖∇F(x_t)‖² for steps of at most 1/L, and so the expected minimum too.
func (s Setting) stationarity(step sdk.Schedule) Theorem {
	L, gap, variance := s.Constant(sdk.Smoothness), s.Gap(), s.Variance()
	// Only the server's iterates are measured, and the machines' mean within a round is not one.
	if !s.Sequential() || s.Local && s.Machines > 1 && s.Graph.LocalSteps > 1 || math.IsNaN(sum(L, gap, variance)) {
		return Theorem{Step: step, Bound: math.NaN()}
	}
	total, squares, longest := sums(step, s.Steps)
	theorem := Theorem{Step: step, Bound: sum(2*gap, L*variance*squares) / sum(2*total, -L*squares), Source: "Drori & Shamir (2020), Theorem 8"}
	if variance == 0 {
		theorem.Bound, theorem.Source = 4*gap/sum(4*total, -L*squares), "Drori & Shamir (2020), Corollary 1"
	}
	return theorem.provided(longest <= 1/L)
}

// sums returns Σ η_t, Σ η_t² and max η_t over the updates.
func sums(step sdk.Schedule, updates int) (total, squares, longest float64) {
	if eta, constant := step.Constant(); constant {
		return eta * float64(updates), eta * eta * float64(updates), eta
	}
	for t := 1; t <= updates; t++ {
		eta := step.At(t).Value()
		total, squares, longest = total+eta, squares+num.Square(eta), max(longest, eta)
	}
	return total, squares, longest
}
