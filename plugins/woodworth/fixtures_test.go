package woodworth

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/optsweep/optsweep/plugins/acsa"
	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/plugins/sgd"
	"github.com/optsweep/optsweep/sdk"
	"github.com/optsweep/optsweep/sdk/sdktest"
)

type params = sdktest.Params

// member stays where it starts, and claims to be in the classes.
type member struct {
	Classes []string `param:"classes" optional:"true"`
}

func (m member) Plan(p *sdk.Plan) error {
	p.Belongs(m.Classes...)
	p.AllowDelay()
	return nil
}

func (member) Run(run *sdk.Run) { run.NextRound(run.Start()) }

func available(more ...*sdk.Definition) []sdk.Plugin {
	return []sdk.Plugin{Plugin, sgd.Plugin, acsa.Plugin, {Name: "test", Definitions: append(more, sdk.DefineAlgorithm("member", member{}))}}
}

func open(t testing.TB, g sdk.Graph, name string, p params, more ...*sdk.Definition) *sdktest.Problem {
	t.Helper()
	return sdktest.Open(t, available(more...), g, name, p)
}

func floorFor(p *sdktest.Problem, classes ...string) *sdk.Bound {
	return p.Run(sdktest.Sweep{Algorithm: "member", Settings: []params{{"classes": append([]string{}, classes...)}}, Every: p.Graph.Rounds})[0].Lower
}

// floorOf returns the floor for a method that is in every class.
func floorOf(p *sdktest.Problem) *sdk.Bound {
	return floorFor(p, sdk.SpanMethod, sdk.ZeroRespecting, sdk.ConstantStepLocalSGD)
}

// wantDigits checks a value against one that is given to so many significant digits.
func wantDigits(t *testing.T, what string, got, want float64, digits int) {
	t.Helper()
	lastPlace := math.Pow(10, math.Floor(math.Log10(math.Abs(want)))-float64(digits-1))
	if !(math.Abs(got-want) <= 0.51*lastPlace) {
		t.Errorf("%s is %.12g, want %.*g", what, got, digits, want)
	}
}

func wantNear(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Errorf("%s is %.10g, want %.10g within %g", what, got, want, tolerance)
	}
}

func gap(p *sdktest.Problem, x []float64) float64 {
	return p.Measure("loss", x) - p.Constants[sdk.Optimum]
}

// point returns the leading coordinates, and then zeros.
func point(p *sdktest.Problem, leading ...float64) []float64 {
	x := make([]float64, p.Dimension)
	copy(x, leading)
	return x
}

func randomPoint(r *sdk.Rand, dimension int, size float64) []float64 {
	x := make([]float64, dimension)
	for i := range x {
		x[i] = size * r.Normal()
	}
	return x
}

func distanceSq(a, b []float64) (sum float64) {
	for i := range a {
		sum += num.Square(a[i] - b[i])
	}
	return sum
}

// hessian returns that of a quadratic, or of the loss near the origin, from differences of the loss.
func hessian(p *sdktest.Problem, n int, h float64) *mat.SymDense {
	at := func(i, j int, a, b float64) float64 {
		x := point(p)
		x[i] += a
		x[j] += b
		return p.Measure("loss", x)
	}
	m := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < min(n, i+2); j++ { // a chain ties only neighbours
			m.SetSym(i, j, (at(i, j, h, h)-at(i, j, h, -h)-at(i, j, -h, h)+at(i, j, -h, -h))/(4*h*h))
		}
	}
	return m
}

func topEigenvalue(m *mat.SymDense) float64 {
	var eigen mat.EigenSym
	eigen.Factorize(m, false)
	return slices.Max(eigen.Values(nil))
}

func seeds(n int) (all []int64) {
	for seed := range int64(n) {
		all = append(all, seed)
	}
	return all
}

func steps(sizes ...float64) (settings []params) {
	for _, size := range sizes {
		settings = append(settings, params{"step_size": size})
	}
	return settings
}

func geomspace(first, last float64, n int) (values []float64) {
	for i := range n {
		values = append(values, first*math.Pow(last/first, float64(i)/float64(n-1)))
	}
	return values
}

// meanOf returns the mean of the values and its standard error.
func meanOf(values []float64) (mean, se float64) {
	n := float64(len(values))
	for _, v := range values {
		mean += v / n
	}
	for _, v := range values {
		se += num.Square(v-mean) / (n * max(1, n-1))
	}
	return mean, math.Sqrt(se)
}

func finals(results []sdktest.Result, metric string) (values []float64) {
	for _, r := range results {
		values = append(values, r.Final(metric))
	}
	return values
}

// meanGaps returns Local SGD's mean final gap over n seeds for each setting.
func meanGaps(p *sdktest.Problem, settings []params, n int) (means []float64) {
	results := p.Run(sdktest.Sweep{Algorithm: "local_sgd", Settings: settings, Seeds: seeds(n), Metrics: []string{gapMetric}, Every: p.Graph.Rounds})
	for runs := range slices.Chunk(results, n) {
		mean, _ := meanOf(finals(runs, gapMetric))
		means = append(means, mean)
	}
	return means
}

// localSGD is Local SGD on plain slices, for tests that need the output's coordinates.
func localSGD(p *sdktest.Problem, eta float64, seed, rounds int) []float64 {
	x, g := slices.Clone(p.Start), p.Graph
	for round := range rounds {
		mean := point(p)
		for machine := range g.Machines {
			w := slices.Clone(x)
			for k := range g.LocalSteps {
				sdk.Axpy(w, -eta, p.Gradient(w, seed, machine, round*g.LocalSteps+k))
			}
			sdk.Axpy(mean, 1/float64(g.Machines), w)
		}
		x = mean
	}
	return x
}

// outcomes returns the distinct answers at x over n samples, and how often each came.
func outcomes(p *sdktest.Problem, x []float64, client, n int) (answers [][]float64, counts []int) {
	for step := range n {
		g := p.Gradient(x, 0, client, step)
		i := slices.IndexFunc(answers, func(seen []float64) bool { return slices.Equal(seen, g) })
		if i < 0 {
			i, answers, counts = len(answers), append(answers, g), append(counts, 0)
		}
		counts[i]++
	}
	return answers, counts
}
