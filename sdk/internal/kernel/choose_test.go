package kernel

import (
	"slices"
	"testing"
)

func TestChooseObeysTheLimit(t *testing.T) {
	for limit, barred := range map[string][]string{
		"": nil, "avx512": nil, "neon": nil, "sse": nil, "avx2": {"avx512"}, "off": {"avx512", "avx2", "neon"},
	} {
		t.Setenv("OPTSWEEP_SIMD", limit)
		want := slices.DeleteFunc(Levels(), func(s *Set) bool { return slices.Contains(barred, s.Name) })[0]
		if got, err := Choose(); got != want || (err != nil) != (limit == "sse") {
			t.Errorf("%q gives %s and the error %v, want %s", limit, got.Name, err, want.Name)
		}
	}
}
