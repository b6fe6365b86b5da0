package drorishamir

import (
	"math"
	"slices"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// maxWalk limits the steps of a walk, whose every run takes T² operations.
const maxWalk = 100_000

// A walk is what a method does when every answer is G·e_1 ± σ·e_{t+1}. If its step sizes depend on
// norms and inner products at the most, it is the same for all signs:
//
//	x_t = (−G·Σ_{k<t} η_k, ±η_1σ, ..., ±η_{t−1}σ, 0, ...),   x_out = Σ_t Z_t·(x_{t+1} − x_t)
type walk struct {
	slope, noise float64
	// steps has η_t at t − 1, and kept has Z_t·η_t.
	steps, kept []float64
	// misfit says why the method's steps are not like that, and outputMisfit why its output is not.
	misfit, outputMisfit string
	// aggregates is as in a trace. outputIsIterate is set if the output is one of the x_t, be it a random one.
	aggregates, outputIsIterate bool
}

// rehearseWalk tries a method on three patterns of signs, each with another seed. If it does not
// fit, the walk is that of SGD with the given step.
func rehearseWalk(r *sdk.Rehearsal, steps int, slope, noise, otherwise float64) *walk {
	w := &walk{slope: slope, noise: noise, outputIsIterate: true}
	sameOutputs := true
	for seed, chance := range []float64{1, 0, 0.5} {
		signs := make([]float64, steps)
		t := follow(r, seed, steps+1, steps, func(g []float64, z *sdk.Draw) {
			signs[z.Step] = signOf(chance, &z.Rand)
			g[0], g[z.Step+1] = slope, signs[z.Step]*noise
		})
		if w.misfit = t.misfit; w.misfit == "" && seed > 0 && !alike(w.steps, t.steps) {
			w.misfit = "its steps depend on the signs of the noise or on its own coins, and not on norms and inner products alone"
		}
		if w.misfit != "" {
			w.steps = slices.Repeat([]float64{otherwise}, steps)
			w.kept, w.outputIsIterate = w.steps, true
			return w
		}
		kept, inSpan := w.shares(t.output, signs)
		if seed == 0 {
			w.steps, w.kept = t.steps, kept
		}
		if !inSpan {
			w.outputMisfit = "its output is no combination of its iterates"
		}
		sameOutputs = sameOutputs && alike(w.kept, kept)
		w.outputIsIterate = w.outputIsIterate && inSpan && isPrefix(kept, t.steps)
		w.aggregates = w.aggregates || t.aggregates
	}
	if !sameOutputs && !w.outputIsIterate {
		w.outputMisfit = "the weights of its output depend on the signs of the noise or on its own coins"
	}
	if w.outputMisfit != "" {
		w.kept = w.steps
	}
	return w
}

// signOf returns 1 with the given chance, and else −1.
func signOf(chance float64, r *sdk.Rand) float64 {
	if r.Float64() < chance {
		return 1
	}
	return -1
}

// shares returns the c_t for which x = −Σ c_t·g_t, and whether there are any.
func (w *walk) shares(x, signs []float64) (shares []float64, inSpan bool) {
	var total, size float64
	shares, inSpan = make([]float64, len(signs)), true
	for t, sign := range signs {
		shares[t] = -sign * x[t+1] / w.noise
		total, size = total+shares[t], size+math.Abs(shares[t])
		inSpan = inSpan && (sign != 0 || x[t+1] == 0)
	}
	// A running mean gathers an error at every step.
	return shares, inSpan && near(-x[0]/w.slope, total, size*math.Sqrt(float64(len(signs))))
}

// isPrefix reports whether kept is some of the first steps, and then zeros.
func isPrefix(kept, steps []float64) bool {
	n := len(kept)
	for n > 0 && kept[n-1] == 0 {
		n--
	}
	return alike(steps[:n], kept[:n])
}

// reach returns b_t = |η_t|·σ for step t, counted from 0. It is a little short, so that rounding
// cannot leave an iterate on the side of its bump, from where it would slide ever faster.
func (w *walk) reach(t int) float64 { return math.Abs(w.steps[t]) * w.noise * (1 - 1e-9) }

// floors says that the gradient is G·e_1 at the iterates, and at the output if that is covered. They
// are a little low, since they are attained and means over seeds are rounded.
func (w *walk) floors(output bool, source string) (floors []sdk.Bound) {
	norm := w.slope * (1 - rounding)
	if output {
		floors = outputFloors(norm, source)
	}
	if !w.aggregates {
		// It goes before grad_norm, which is recorded by default.
		floors = slices.Insert(floors, min(1, len(floors)), sdk.Bound{Value: num.Square(norm), Metric: leastIterateMetric, Sense: sdk.Surely, Source: source})
	}
	return floors
}

// freshNoise answers the t-th query with the exact gradient plus ±σ·e_{t+1}.
type freshNoise struct {
	sdk.Oracle
	noise float64
}

func (o freshNoise) Gradient(q *sdk.Query) sdk.Vec {
	g := o.ExactGradient(&q.Points)
	j := 1 + q.Step()%(g.Dimension()-1)
	g.AddAt(j, q.Sign().By(o.noise))
	return g
}
