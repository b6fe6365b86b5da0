package linear

import (
	"github.com/optsweep/optsweep/plugins/data"
	"github.com/optsweep/optsweep/plugins/data/format"
	"github.com/optsweep/optsweep/plugins/loss"
	"github.com/optsweep/optsweep/plugins/network"
	"github.com/optsweep/optsweep/sdk"
)

// Softmax is multinomial logistic regression. x holds one vector x_k for each class, in the labels' order.
//
//	F(x) = mean of [log Σ_k exp⟨a, x_k⟩ − ⟨a, x_y⟩] + (l2/2)·|x|²
var Softmax = network.DeclareTestMetrics(sdk.DefineProblem("softmax", softmax{}))

type softmax struct{ model }

func (p softmax) Build(env *sdk.Env) (*sdk.Instance, error) {
	loaded, err := p.load(env, data.Classes)
	if err != nil {
		return nil, err
	}
	if features := loaded.Train.Rows.Dimension; loaded.Classes*features > format.MaxFeatures {
		return nil, sdk.Refuse("data", "%d classes of %d features are past the limit of %d weights", loaded.Classes, features, format.MaxFeatures)
	}
	l := loss.Softmax{Classes: loaded.Classes}
	return p.complete(env, p.plain(loaded, l).Instance(), loaded, l)
}
