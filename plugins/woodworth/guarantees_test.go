package woodworth

import (
	"testing"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
	"github.com/optsweep/optsweep/sdk/sdktest"
)

func TestTheorem6OnTheBiasInstance(t *testing.T) {
	results := open(t, sdktest.Intermittent(16, 10, 10), "local_sgd_bias", nil).
		Run(sdktest.Sweep{Algorithm: "local_sgd", Settings: []params{nil}, Seeds: seeds(2000), Metrics: []string{gapMetric}, Every: 10})
	mean, se := meanOf(finals(results, gapMetric))
	wantDigits(t, "η", results[0].Params["step_size"].(float64), 0.1, 12)
	wantNear(t, "the mean gap", []float64{mean}, []float64{8.95e-3}, 4*se) // ± 0.03e-3, from 20,000 runs of a plain transcription
	// The theorem is the lesser of 1.18 for M machines and 0.22 for one, and both take this step.
	wantDigits(t, "the guarantee", results[0].Upper.Value, 0.22, 12)
	if results[0].Lower != nil {
		t.Errorf("the weighted output has the floor %v, which is proved for the last iterate", results[0].Lower)
	}
}

// tilted is F_{1,2}(x) = (y² + y₊²)/4 ± x with y = x − 1, for which H = B = ζ̄ = 1.
type tilted struct{}

func (f tilted) Build(*sdk.Env) (*sdk.Instance, error) {
	constants := homogeneous(1, 0)
	constants[sdk.Optimum], constants[sdk.Heterogeneity], constants[sdk.HeterogeneityBound] = 0, 1, 1
	return &sdk.Instance{Facts: sdk.Facts{Dimension: 1, Constants: constants, Heterogeneous: true}, Oracle: sdk.Plain(f), Minimizer: []float64{1}}, nil
}

func (tilted) Loss(x []float64) float64 { return (num.Square(x[0]-1) + num.Square(max(x[0]-1, 0))) / 4 }
func (tilted) Gradient(g, x []float64)  { g[0] = (x[0] - 1 + max(x[0]-1, 0)) / 2 }

func (f tilted) SampleGradient(g, x []float64, z *sdk.Draw) {
	f.Gradient(g, x)
	g[0] += alternating(z.Client)
}

func TestTheorem10OnTiltedMachines(t *testing.T) {
	run := func(rounds int) sdktest.Result {
		return open(t, sdktest.Intermittent(2, 10, rounds), "tilted", nil, sdk.DefineProblem("tilted", tilted{})).
			Run(sdktest.Sweep{Algorithm: "local_sgd", Settings: []params{nil}, Metrics: []string{gapMetric}, Every: rounds})[0]
	}
	short := run(100)
	wantDigits(t, "η", short.Params["step_size"].(float64), 0.02154435, 7)
	wantDigits(t, "the gap", short.Final(gapMetric), 3.253675e-3, 7)
	wantDigits(t, "the guarantee", short.Upper.Value, 0.6074, 4)
	wantDigits(t, "the gap after 10⁴ rounds", run(10000).Final(gapMetric), 3.238439e-5, 7)
}
