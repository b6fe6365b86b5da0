package largest

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSelectionAgreesWithASort(t *testing.T) {
	awkward := rapid.SampledFrom([]float64{0, 1, -1, 2, 5e-324, math.Inf(-1), math.NaN()})
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.IntRange(1, 400).Draw(t, "d")
		v := rapid.SliceOfN(rapid.OneOf(awkward, rapid.Float64()), d, d).Draw(t, "v")
		k := rapid.IntRange(1, len(v)).Draw(t, "k")
		order, want := make([]int, len(v)), make([]float64, len(v))
		for j := range order {
			order[j] = j
		}
		size := func(j int) float64 {
			if math.IsNaN(v[j]) {
				return math.Inf(1)
			}
			return math.Abs(v[j])
		}
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(size(j), size(i)) })
		for _, j := range order[:k] {
			want[j] = v[j]
		}
		NewSelector(k, len(v)).Keep(v)
		if slices.Compare(v, want) != 0 {
			t.Fatalf("got %v, want %v", v, want)
		}
	})
}

func TestSelectionSurvivesAGuessThatIsTooHigh(t *testing.T) {
	v, s := make([]float64, 260), NewSelector(15, 260)
	for j := 0; j < len(v); j += 13 {
		v[j] = float64(j + 1)
	}
	if passed := len(s.atLeast(v, s.guess(v))); passed >= 15 {
		t.Fatalf("%d coordinates pass the guess", passed)
	}
	want := slices.Concat(make([]float64, 5*13), v[5*13:])
	if s.Keep(v); !slices.Equal(v, want) {
		t.Errorf("got %v, want %v", v, want)
	}
}
