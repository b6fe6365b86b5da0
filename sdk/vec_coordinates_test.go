package sdk_test

import (
	"slices"
	"testing"

	"github.com/optsweep/optsweep/sdk"
	"github.com/optsweep/optsweep/sdk/sdktest"
)

func TestOperationsOnNeighboursAndPlaces(t *testing.T) {
	start := []float64{1, -4, 9, 0, 0.25}
	for name, c := range map[string]struct {
		operation func(x sdk.Vec, one sdk.Scalar)
		want      []float64
	}{
		"LessNext":     {func(x sdk.Vec, _ sdk.Scalar) { x.LessNext(x, 2) }, []float64{10, -26, 18, -0.5, 0.5}},
		"LessPrevious": {func(x sdk.Vec, _ sdk.Scalar) { x.LessPrevious(x, 2) }, []float64{2, -10, 26, -18, 0.5}},
		"Clamp":        {func(x sdk.Vec, _ sdk.Scalar) { x.Clamp(x, 3) }, []float64{1, -3, 3, 0, 0.25}},
		"KeepLargest":  {func(x sdk.Vec, _ sdk.Scalar) { x.KeepLargest(2) }, []float64{0, -4, 9, 0, 0}},
		"AddAt":        {func(x sdk.Vec, one sdk.Scalar) { x.AddAt(1, one.By(3)) }, []float64{1, -1, 9, 0, 0.25}},
		"ScaleAt":      {func(x sdk.Vec, one sdk.Scalar) { x.ScaleAt(one.By(2), sdk.Const(-1)) }, []float64{1, -4, -9, 0, 0.25}},
		"Progress":     {func(x sdk.Vec, _ sdk.Scalar) { x.SetAt(3, x.Progress(0.25)) }, []float64{1, -4, 9, 3, 0.25}},
	} {
		for _, seeds := range [][]int64{{0}, {0, 1, 2, 3, 4, 5, 6, 7}} { // along coordinates, and across lanes
			script := scripted(func(run *sdk.Run, one sdk.Scalar) {
				x := run.Zeros()
				x.Edit(func(x []float64) { copy(x, start) })
				c.operation(x, one)
				run.Record("own", x.NormSq().Sub(sdk.Const(sdk.Dot(c.want, c.want))).Abs().Add(x.Reduce(func(got []float64) float64 {
					if !slices.Equal(got, c.want) {
						t.Errorf("%s with %d runs gives %v, want %v", name, len(seeds), got, c.want)
					}
					return 0
				})))
				run.NextRound(x)
			})
			problem := openModel(t, script, sdktest.Sequential(1), model{Dimension: len(start), Rows: 1, Batch: 1, Kinked: true})
			result := problem.Run(sdktest.Sweep{Algorithm: "script", Settings: stepSizes(1), Seeds: seeds, Metrics: []string{"own"}})[0]
			if off := result.Final("own"); off != 0 {
				t.Errorf("%s with %d runs leaves %v in the padding", name, len(seeds), off)
			}
		}
	}
}

func TestDifferencesOfLongVectors(t *testing.T) {
	const d = 43
	scriptOf := func(run *sdk.Run, _ sdk.Scalar) {
		x, next, previous := run.Zeros(), run.Zeros(), run.Zeros()
		x.Edit(func(x []float64) {
			for j := range x {
				x[j] = float64(j + 1)
			}
		})
		next.LessNext(x, 2)
		previous.LessPrevious(x, 3)
		run.Record("own", next.NormSq().Add(previous.NormSq()))
		run.NextRound(x)
	}
	problem := openModel(t, scripted(scriptOf), sdktest.Sequential(1), model{Dimension: d, Rows: 1, Batch: 1, Kinked: true})
	if got, want := problem.Run(sdktest.Sweep{Algorithm: "script", Settings: stepSizes(1), Metrics: []string{"own"}})[0].Final("own"), 4.0*(d-1+d*d)+9*d; got != want {
		t.Errorf("the squares add up to %v, want %v", got, want)
	}
}
