package matrix

import (
	"math"
	"slices"
	"testing"

	"github.com/optsweep/optsweep/sdk"
)

func TestEigenvectorsAreOrthonormalAndBelongToTheirValues(t *testing.T) {
	random := sdk.NewRand("eigen", 0)
	for trial := range 300 {
		n, rank, scale := 1+random.IntN(40), random.IntN(50), []float64{1, 1e-200, 1e200}[trial%3]
		a := zeroSquare(n)
		for range rank {
			v := make([]float64, n)
			for j := range v {
				// Some trials have columns of very different sizes, and some have many zeros.
				v[j] = random.Normal() * math.Pow(10, -float64(j*(trial%2))) * float64(1/(1+random.IntN(1+trial%5)))
			}
			for i := range a {
				sdk.Axpy(a[i], scale*v[i], v)
			}
		}
		values, vectors, err := Symmetric(a).Eigen()
		alone, _ := Symmetric(a).Eigenvalues()
		if err != nil || !slices.IsSorted(values) || !slices.Equal(values, alone) {
			t.Fatalf("trial %d: %v, %v and %v", trial, err, values, alone)
		}
		for k, v := range vectors {
			for i := range a {
				residual, product := sdk.Dot(a[i], v)-values[k]*v[i], sdk.Dot(v, vectors[i])
				if i == k {
					product--
				}
				if !(math.Abs(residual) <= 1e-14*values[n-1] && math.Abs(product) <= 1e-14) {
					t.Fatalf("trial %d, vector %d, row %d: the residual is %g, and the product is off by %g", trial, k, i, residual, product)
				}
			}
		}
	}
}
