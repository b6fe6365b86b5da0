package sdk_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/optsweep/optsweep/sdk"
	"github.com/optsweep/optsweep/sdk/sdktest"
)

// plainRow returns one row's loss and gradient, with the l2 term, in the plainest way.
func plainRow(m sdk.LinearModel, i int, x []float64) (loss float64, g []float64) {
	row := make([]float64, len(x))
	values, indices := m.Rows.Row(i)
	for k, v := range values {
		if m.Rows.Sparse() {
			k = int(indices[k])
		}
		row[k] += v
	}
	z, norm := 0.0, 0.0
	for j := range x {
		z, norm = z+row[j]*x[j], norm+x[j]*x[j]
	}
	loss, slope := math.Log1p(math.Exp(-z)), -1/(1+math.Exp(z))
	if m.Targets != nil {
		slope = z - m.Targets[i]
		loss = slope * slope / 2
	}
	for j := range x {
		g = append(g, slope*row[j]+m.L2*x[j])
	}
	return loss + m.L2/2*norm, g
}

func rowsOf(m sdk.LinearModel, client int) (rows []int) {
	if m.Shards == nil {
		for i := range m.Rows.Count {
			rows = append(rows, i)
		}
		return rows
	}
	for _, i := range m.Shards.Members[m.Shards.Starts[client]:m.Shards.Starts[client+1]] {
		rows = append(rows, int(i))
	}
	return rows
}

func TestLinearModelsAgreeWithTheirFormulas(t *testing.T) {
	const clients = 3
	rapid.Check(t, func(r *rapid.T) {
		m := drawModel(r)
		m.Batch = sdk.FullBatch
		linear, problem := m.linear(clients), openModel(t, plugins(), sdktest.Intermittent(clients, 1, 1), m)
		x := rapid.SliceOfN(rapid.Float64Range(-3, 3), m.Dimension, m.Dimension).Draw(r, "x")

		loss, gradient := 0.0, make([]float64, len(x))
		for client := range clients {
			rows, own := rowsOf(linear, client), make([]float64, len(x))
			for component, i := range rows {
				value, g := plainRow(linear, i, x)
				loss += value / float64(clients*len(rows))
				sdk.Axpy(own, 1/float64(len(rows)), g)
				if component < 3 {
					wantClose(r, "a component's gradient", problem.ComponentGradient(x, client, component), g, 1e-14)
				}
			}
			wantClose(r, "a client's full gradient", problem.Gradient(x, 0, client, 0), own, 1e-12)
			sdk.Axpy(gradient, 1.0/clients, own)
		}
		got := []float64{problem.Measure("loss", x), problem.Measure("grad_norm_sq", x)}
		wantClose(r, "loss and grad_norm_sq", got, []float64{loss, sdk.Dot(gradient, gradient)}, 1e-12)
	})
}

func TestSampledRowsAreUnbiased(t *testing.T) {
	const samples = 4000
	for _, batch := range []int{1, 4} {
		m := model{Dimension: 3, Rows: 75, Sharded: true, L2: 0.5, Batch: batch}
		x, graph := []float64{1, -2, 0.5}, sdktest.Intermittent(2, 1, 1)
		sampled := openModel(t, plugins(), graph, m)
		m.Batch = sdk.FullBatch
		mean := make([]float64, len(x))
		for step := range samples {
			sdk.Axpy(mean, 1.0/samples, sampled.Gradient(x, 0, 1, step))
		}
		// A coordinate of one sample has a standard deviation below 0.6.
		wantClose(t, "the mean", mean, openModel(t, plugins(), graph, m).Gradient(x, 0, 1, 0), 4*0.6/math.Sqrt(samples))
	}
}

func TestLogisticLossKeepsItsDigitsWhenTiny(t *testing.T) {
	m := model{Dimension: 1, Rows: 1, Batch: 1}
	values, _ := new(m.linear(1).Rows).Row(0)
	problem := openModel(t, plugins(), sdktest.Sequential(1), m)
	for _, z := range []float64{30, 100, -800} {
		want := max(-z, 0) + math.Log1p(math.Exp(-math.Abs(z)))
		if got := problem.Measure("loss", []float64{z / values[0]}); math.Abs(got/want-1) > 1e-13 {
			t.Errorf("at the margin %v the loss is %v, want %v", z, got, want)
		}
	}
}
