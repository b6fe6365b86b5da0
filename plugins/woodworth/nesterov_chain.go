package woodworth

import (
	"fmt"
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// NesterovChain is Nesterov's quadratic, on which each exact gradient reveals one more coordinate.
//
//	F(x) = −ψ'(s)·x_1 + Σ_{i=1..N} ψ(x_i − x_{i+1}),   ψ(y) = H·y²/8,   x_{N+1} = 0
//
// The scale s makes ‖x*‖ = B, and N is twice the graph's depth k. A zero-respecting method then ends
// with a gap of at least 3HB²(N − k)/(4N(N + 1)(2N + 1)). A flattening a makes ψ zero for
// |y| ≤ s·a/(a + ½), so that a small guess reveals nothing.
//
// Source: Woodworth (2021), eqs. 13–17.
var NesterovChain = sdk.DefineProblem("nesterov_chain", nesterovChain{}).Metric(progressMetric, progressDoc)

type nesterovChain struct {
	Smoothness float64  `param:"smoothness" default:"1" above:"0" doc:"H."`
	Radius     float64  `param:"radius" default:"1" above:"0" doc:"B = ‖x*‖."`
	Flattening *float64 `param:"flattening" min:"0" max:"1" doc:"a; by default 0, or 1/√D under a rotation."`
	placement
}

func (c nesterovChain) Build(env *sdk.Env) (*sdk.Instance, error) {
	reached := depth(env.Graph())
	length, err := c.length(2 * reached)
	if err != nil {
		return nil, err
	}
	f, err := c.frame(env, length)
	if err != nil {
		return nil, err
	}
	n, a := float64(length), num.Or(c.Flattening, 0)
	if f.rotated() {
		a = num.Or(c.Flattening, 1/math.Sqrt(float64(f.dimension)))
	}
	scale := c.Radius / math.Sqrt(n*(n+1)*float64(2*length+1)/6)
	flat := scale * a / (a + 0.5)
	chain := newUniformChain(f, quadraticLink(c.Smoothness/4, scale, flat))

	built := chain.inClass(&chain, c.Smoothness, c.Radius, 0, flat/2)
	if built.Constants[sdk.SampleSmoothness] = c.Smoothness; a == 0 {
		built.Constants[sdk.HessianSmoothness] = 0
	}
	built.parameters = fmt.Sprintf("N = %d, s = %.7g, a = %.7g", length, scale, a)
	built.Floors = []sdk.Bound{{
		Value:  math.FMA(n-reached, chain.worth(), -flat/2*chain.push),
		Metric: gapMetric, Sense: sdk.Surely, Source: "Woodworth 2021, eqs. 13–17", Classes: f.stuck(),
	}}
	built.need(n > reached, "the graph's depth, %g, reaches the end of the chain", reached)
	return built.from(env)
}
