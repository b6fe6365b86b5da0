package woodworth

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
	"github.com/optsweep/optsweep/sdk/sdktest"
)

// leastGap minimizes a quadratic chain over its first k coordinates.
func leastGap(t *testing.T, p *sdktest.Problem, k int) float64 {
	t.Helper()
	push, x := mat.NewVecDense(k, nil), point(p)
	push.SetVec(0, math.Sqrt(p.Measure("grad_norm_sq", x)))
	if err := mat.NewVecDense(k, x[:k]).SolveVec(hessian(p, k, 1), push); err != nil {
		t.Fatal(err)
	}
	return gap(p, x)
}

func TestSplitChainValues(t *testing.T) {
	g := sdktest.Intermittent(2, 5, 4)
	p := open(t, g, "split_chain", nil)
	q := p.Minimizer[1] / p.Minimizer[0]
	wantDigits(t, "q", q, 0.95677160, 8)
	wantDigits(t, "d", float64(p.Dimension), 50, 8)
	wantDigits(t, "s", p.Minimizer[0]*(1-q)/q, 0.01314061, 7)
	wantDigits(t, "F*", p.Constants[sdk.Optimum], -1.910910e-4, 7)
	wantDigits(t, "the least gap", leastGap(t, p, 4), 1.570538e-4, 7)
	wantDigits(t, "the floor", floorOf(p).Value, 8.571884e-6, 7)

	p = open(t, g, "split_chain", params{"smoothness": 9, "strong_convexity": 1})
	wantDigits(t, "q", p.Minimizer[1]/p.Minimizer[0], 0.38196601, 8)
	wantDigits(t, "d", float64(p.Dimension), 8, 8)
	wantDigits(t, "F*", p.Constants[sdk.Optimum], -1, 13)
	wantDigits(t, "ζ*²", num.Square(p.Constants[sdk.Heterogeneity]), 7.236066, 7)
	for client := range 2 {
		wantDigits(t, "‖∇F_m(x*)‖²", num.Square(norm(p.Gradient(p.Minimizer, 0, client, 0))), 7.236066, 7)
	}
	wantDigits(t, "the least gap", leastGap(t, p, 4), 6.260658e-4, 7)
	wantDigits(t, "the floor", floorOf(p).Value, 4.098363e-5, 7)
}

func TestLocalStepsRevealNothingMore(t *testing.T) {
	for _, localSteps := range []int{1, 7, 300} {
		for _, given := range []params{nil, {"rotation": params{}}, {"rotation": params{"dimension": 70}, "noise": 1e-5}} {
			run := open(t, sdktest.Intermittent(4, localSteps, 4), "split_chain", given).
				Run(sdktest.Sweep{Algorithm: "local_sgd", Settings: steps(1), Metrics: []string{progressMetric}})[0]
			wantNear(t, "the progress", run.Records[progressMetric], []float64{0, 1, 2, 3, 4}, 0)
		}
	}
}

func TestSplitFloorIsBetweenTheTheoremAndTheLeastGap(t *testing.T) {
	for _, rounds := range []int{1, 2, 5, 9} {
		for _, zeta := range []float64{1e-3, 0.1, 1e9} {
			for _, lambda := range []float64{0, 0.003, 0.1, 1.0 / 3} {
				const h = 3
				p := open(t, sdktest.Intermittent(2, 3, rounds), "split_chain", params{"smoothness": h, "heterogeneity": zeta, "strong_convexity": lambda})
				r := float64(rounds)
				rate := min(h/(5120*math.E*r*r), zeta/(1024*math.E*r))
				if lambda > 0 {
					rate = min(1.0/16, zeta*zeta/(15*h)) * math.Exp(-18*r*math.Sqrt(lambda/h))
				}
				if values := []float64{rate, floorOf(p).Value, leastGap(t, p, rounds)}; !slices.IsSorted(values) {
					t.Errorf("R = %d, ζ* = %v, λ = %v: the rate, the floor and the least gap are %v", rounds, zeta, lambda, values)
				}
				if got := norm(p.Gradient(p.Minimizer, 0, 0, 0)); got > zeta || p.Constants[sdk.Smoothness] != h {
					t.Errorf("R = %d, ζ* = %v, λ = %v: ‖∇F_1(x*)‖ = %v, with the constants %v", rounds, zeta, lambda, got, p.Constants)
				}
			}
		}
	}
}
