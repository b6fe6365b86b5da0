package drorishamir

import (
	"math"
	"slices"
	"testing"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
	"github.com/optsweep/optsweep/sdk/sdktest"
)

// built offers an instance that a test has made as a problem.
type built struct{}

var toOpen *sdk.Instance

func (built) Build(*sdk.Env) (*sdk.Instance, error) { return toOpen, nil }

func open(t *testing.T, in *sdk.Instance) *sdktest.Problem {
	t.Helper()
	toOpen = in
	plugins := []sdk.Plugin{{Name: t.Name(), Definitions: []*sdk.Definition{sdk.DefineProblem("built", built{})}}}
	return sdktest.Open(t, plugins, sdktest.Sequential(in.Dimension-1), "built", nil)
}

// The bumps are computed through a tent. Here they are in the pieces that the paper gives.
func TestBumpsAreThePrintedPieces(t *testing.T) {
	const b, k = 2.0, 3.0
	plus := func(a float64) (h, slope float64) {
		switch {
		case a <= b/4:
			return k * a * a / 2, k * a
		case a < b/2:
			return k*b*b/16 - k*num.Square(b/2-a)/2, k * (b/2 - a)
		}
		return k * b * b / 16, 0
	}
	cubic := func(a float64) (h, slope float64) {
		switch {
		case a <= b/4:
			return k * cube(a) / 6, k * a * a / 2
		case a < 3*b/4:
			return k / 2 * (b*b*b/96 - b*b*a/8 + b*a*a/2 - cube(a)/3), k / 2 * (b*a - a*a - b*b/8)
		case a < b:
			return k*b*b*b/32 - k*cube(b-a)/6, k * num.Square(b-a) / 2
		}
		return k * b * b * b / 32, 0
	}
	walkKeeping := func(z float64) *walk { return &walk{slope: 1, noise: 1, steps: []float64{b}, kept: []float64{z * b}} }
	for name, c := range map[string]struct {
		in   *sdk.Instance
		want func(a float64) (h, slope float64)
	}{
		"h⁺":    {constantGradient{Smoothness: k}.around(walkKeeping(0.6)), plus},
		"h⁻":    {constantGradient{Smoothness: k}.around(walkKeeping(0.4)), func(a float64) (float64, float64) { return plus(max(0, a-b/2)) }},
		"cubic": {constantGradientHessian{HessianSmoothness: k}.around(walkKeeping(1)), cubic},
	} {
		p := open(t, c.in)
		loss := func(y float64) float64 { return p.Measure("loss", []float64{0, y}) }
		for y := -2.5; y < 2.5; y += 0.037 {
			h, slope := c.want(math.Abs(y))
			if got := p.Gradient([]float64{0, y}, 0, 0, 0); math.Abs(loss(y)-h) > 1e-7 || math.Abs(got[1]-math.Copysign(slope, y)) > 1e-7 || got[0] != 1 {
				t.Errorf("%s at %.3f is %v with the gradient %v, want %v and %v", name, y, loss(y), got, h, slope)
			}
			const d = 0.01
			if third := (loss(y+3*d) - 3*loss(y+2*d) + 3*loss(y+d) - loss(y)) / cube(d); name == "cubic" && math.Abs(third) > k*(1+1e-6) {
				t.Errorf("h''' at %.3f is %v", y, third)
			}
		}
	}
}

// For T = 5 the points of Lemma 1 can be listed, and interpolated as a user's would be.
func TestTwinIsTheInterpolantOfAllPossiblePoints(t *testing.T) {
	squared := (math.Sqrt(64*4+9) - 3) / 64
	eta := 8 * squared
	w := &walk{slope: math.Sqrt(squared), noise: 1, steps: slices.Repeat([]float64{eta}, 4), kept: []float64{0.8 * eta, 0.6 * eta, 0.4 * eta, 0.2 * eta}}
	f := constantGradient{Smoothness: 1, Bounded: true}.around(w)
	values := newTwin(w, bumps{widths: append([]float64{0}, slices.Repeat([]float64{eta / 4}, 4)...), steepness: 1}).values

	data := interpolant{Smoothness: 1}
	for class, steps := range [][]float64{nil, w.steps[:1], w.steps[:2], w.steps[:3], w.steps, w.kept} {
		for signs := range 1 << len(steps) {
			x := make([]float64, 5)
			for k, step := range steps {
				x[0], x[k+1] = x[0]-w.slope*step, step*float64(1-2*(signs>>k&1))
			}
			data.Points, data.Gradients, data.Values = append(data.Points, x), append(data.Gradients, onAxis(5, w.slope)), append(data.Values, values[class])
		}
	}
	in, err := data.Build(new(sdk.Env))
	if err != nil || len(data.Points) != 47 || !in.Nonconvex || math.Abs(in.Constants[sdk.Optimum]+0.7925184) > 1e-7 {
		t.Fatalf("%d points give %v, %v", len(data.Points), in, err)
	}
	listed, collapsed, r := open(t, in), open(t, f), sdk.NewRand("test points", 0)
	for range 300 {
		y := []float64{2*r.Normal() - 1, r.Normal(), r.Normal(), r.Normal(), r.Normal()}
		if a, b := listed.Measure("loss", y), collapsed.Measure("loss", y); math.Abs(a-b) > 1e-7 {
			t.Errorf("at %v the values are %v and %v", y, a, b)
		}
		if a, b := listed.Gradient(y, 0, 0, 0), collapsed.Gradient(y, 0, 0, 0); distanceSq(a, b) > 1e-14 {
			t.Errorf("at %v the gradients are %v and %v", y, a, b)
		}
	}
}
