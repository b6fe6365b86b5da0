package linear

import (
	"github.com/optsweep/optsweep/plugins/data"
	"github.com/optsweep/optsweep/plugins/loss"
	"github.com/optsweep/optsweep/plugins/network"
	"github.com/optsweep/optsweep/sdk"
)

// Logistic is logistic regression on two classes, of which the larger is y = +1 and the other y = −1.
//
//	F(x) = mean of log(1 + exp(−y·⟨a, x⟩)) + (l2/2)·|x|²
var Logistic = network.DeclareTestMetrics(sdk.DefineProblem("logistic", logistic{}))

type logistic struct{ model }

func (p logistic) Build(env *sdk.Env) (*sdk.Instance, error) {
	loaded, err := p.load(env, data.Signs)
	if err != nil {
		return nil, err
	}
	return p.vectorized(env, loaded, loss.Logistic{}, sdk.LogisticLoss{}, nil)
}
