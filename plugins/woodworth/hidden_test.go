package woodworth

import (
	"math"
	"slices"
	"testing"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
	"github.com/optsweep/optsweep/sdk/sdktest"
)

var scale20 = math.Pow(20, -1.5)

func TestHiddenChainsOfTwenty(t *testing.T) {
	for link, optimum := range map[string]float64{arctan: -2.166085e-4, huber: -3.125e-4, cubic: -3.125e-4} {
		p := open(t, sdktest.Sequential(10), "hidden_chain", params{"link": link, "length": 20})
		best := bestAtProgress(p, 20, scale20)
		wantDigits(t, link+": ‖x*‖", norm(best), 0.5989574, 7)
		wantNear(t, link+": the gap and gradient at x*", []float64{gap(p, best), p.Measure("grad_norm_sq", best)}, []float64{0, 0}, 1e-17)
		wantDigits(t, link+": the top eigenvalue", topEigenvalue(hessian(p, 20, 1e-6)), 0.9941402, 7)
		wantDigits(t, link+": F*", p.Constants[sdk.Optimum], optimum, 7)
		wantDigits(t, link+": the least gap at progress 10", gap(p, bestAtProgress(p, 10, scale20)), -p.Constants[sdk.Optimum]/2, 12)
		if unique := link != huber; unique != (len(p.Minimizer) > 0) {
			t.Errorf("%s: the minimizer is declared as %v", link, p.Minimizer)
		}
	}
}

func TestMainTextOracle(t *testing.T) {
	g := sdktest.Sequential(10)
	reveal := hiddenChain{Smoothness: 1, Radius: 1, Noise: 0.02, Link: arctan, placement: placement{Length: new(20)}}.hardest(g).reveal
	wantDigits(t, "p", reveal, 0.08790985, 7)

	p := open(t, g, "hidden_chain", params{"link": arctan, "length": 20, "noise": 0.02})
	x := bestAtProgress(p, 3, scale20)
	answers, counts := outcomes(p, x, 0, 200)
	if counts[0] < counts[1] {
		slices.Reverse(answers)
	}
	wantNear(t, "the answers' progress", []float64{p.Measure(progressMetric, answers[0]), p.Measure(progressMetric, answers[1])}, []float64{3, 4}, 0)
	wantDigits(t, "the variance", reveal*(1-reveal)*distanceSq(answers[0], answers[1]), 1e-4, 12)
	for _, x := range [][]float64{point(p), bestAtProgress(p, 20, 2*scale20)} {
		if answers, _ := outcomes(p, x, 0, 100); len(answers) != 1 {
			t.Errorf("at either end of the chain nothing is hidden, and there are %d answers", len(answers))
		}
	}
}

func TestTheorem11Parameters(t *testing.T) {
	g := sdktest.Intermittent(16, 100, 10)
	h := hiddenChain{Smoothness: 1, Radius: 1, Noise: 1, Link: huber, placement: placement{Rotation: &rotation{}}}.hardest(g)
	wantDigits(t, "p", h.reveal, 3.111665e-3, 7)
	wantDigits(t, "N", h.n, 956, 7)
	wantDigits(t, "α", h.threshold, 3.186122e-5, 7)
	wantDigits(t, "the dimension for all algorithms", h.n+2/num.Square(h.threshold)*math.Log(32*queries(g)*h.n), 3.9e10, 2)
	floor := floorOf(open(t, g, "hidden_chain", nil))
	if wantDigits(t, "the floor", floor.Value, 3.419277e-8, 7); floor.Sense != sdk.WithProbability || floor.Probability != 0.5 {
		t.Errorf("the floor is %+v", floor)
	}
}

func TestDerivedHidingKeepsItsPromises(t *testing.T) {
	r := sdk.NewRand("hiding", 0)
	spread := func(low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }
	for i := range 3000 {
		g := sdktest.Intermittent(int(spread(1, 1e3)), int(spread(1, 1e4)), int(spread(1, 100)))
		c := hiddenChain{Smoothness: spread(0.1, 10), Radius: spread(0.1, 10), Noise: spread(1e-6, 100), Link: []string{arctan, huber, cubic}[i%3]}
		if c.Link == cubic {
			c.HessianSmoothness = new(spread(0.01, 1e4))
		}
		if i%2 == 0 {
			c.Rotation = &rotation{}
		}
		h := c.hardest(g)
		if !h.proved() || h.variance > num.Square(c.Noise)*(1+1e-12) {
			t.Fatalf("%+v on %v gives %+v", c, g, h)
		}
		size, k := c.Smoothness*num.Square(c.Radius), depth(g)
		rate := size/(1728*k*k) + min(c.Noise*c.Radius/(15050*math.Sqrt(k)), size/(110592*num.Square(float64(g.Rounds)*logMachines(g))))
		if floor := c.floor(g, h).Value; c.Link == huber && floor < rate {
			t.Fatalf("%+v on %v: the floor %v is below Theorem 11's rate %v", c, g, floor, rate)
		}
	}
}

func TestFlatterCubicLinkIsTakenWhenItIsHarder(t *testing.T) {
	g := sdktest.Intermittent(4, 10000, 2)
	c := hiddenChain{Smoothness: 1, Radius: 1, Noise: 1, Link: cubic, HessianSmoothness: new(1.0)}
	h := c.hardest(g)
	wantDigits(t, "the smoothness", 4*h.curvature, math.Pow(num.Square(1+math.Log(4))/1e8, 1.0/8), 12)
	if lowered, plain := c.floor(g, h).Value, c.floor(g, c.derive(g)).Value; lowered < 2*plain {
		t.Errorf("the floor is %v, and %v without lowering H", lowered, plain)
	}
}

func TestHuberChainIsFlatFarBeyondItsNearestMinimizer(t *testing.T) {
	p := open(t, sdktest.Sequential(10), "hidden_chain", params{"length": 20})
	for _, scale := range geomspace(1, 1e200, 50) {
		wantNear(t, "the gap", []float64{gap(p, bestAtProgress(p, 20, scale))}, []float64{0}, 1e-18)
	}
}
