package linear

import (
	"github.com/optsweep/optsweep/plugins/data"
	"github.com/optsweep/optsweep/plugins/loss"
	"github.com/optsweep/optsweep/plugins/network"
	"github.com/optsweep/optsweep/sdk"
)

// LeastSquares is linear regression on the labels as they are.
//
//	F(x) = mean of ½·(⟨a, x⟩ − y)² + (l2/2)·|x|²
var LeastSquares = network.DeclareTestMetrics(sdk.DefineProblem("least_squares", leastSquares{}))

type leastSquares struct{ model }

func (p leastSquares) Build(env *sdk.Env) (*sdk.Instance, error) {
	loaded, err := p.load(env, data.Numbers)
	if err != nil {
		return nil, err
	}
	return p.vectorized(env, loaded, loss.Squared{}, sdk.SquaredLoss{}, loaded.Train.Labels)
}
