package variance

import (
	"math"

	"github.com/optsweep/optsweep/plugins/method"
	"github.com/optsweep/optsweep/plugins/placement"
	"github.com/optsweep/optsweep/sdk"
)

// Spider is SGD on an estimate that follows the gradient with one sample's differences at two points.
//
//	v = the mean of q fresh gradients at x    in the first of every q updates
//	v ← v + g(x; z) − g(x_before; z)          in the others, on a fresh z
//	x ← x − η·min{1, 2ε/‖v‖}·v
//
// This is option II, with one sample for a difference. It runs on graphs with one machine, and on the
// layer graph, where g is the machines' mean. Its queries span rounds as need be.
//
// With no step size, ε is the accuracy that the budget allows, q = 2σ²/ε², η = 1/(2L·max{1, 2σ/ε}) for the
// mean-squared smoothness L, and the output is a random iterate. With one, q is the root of the
// budget, and no step is shortened unless an accuracy is given.
//
// Source: Fang, Li, Lin & Zhang (2018), Algorithm 1 and Theorem 1; Woodworth (2021), eq. 131.
var Spider = sdk.DefineAlgorithm("spider", spider{setting: placement.SequentialSetting})

// MinibatchSpider is Spider on the server, with a whole round for each gradient.
//
// A fresh gradient is the mean of M·K. A difference takes ⌊K/2⌋ samples on each machine, and at K = 1
// it takes two rounds.
//
// Source: Woodworth (2021), eq. 132.
var MinibatchSpider = sdk.DefineAlgorithm("minibatch_spider", spider{setting: always(placement.MinibatchSetting)})

// SingleMachineSpider is Spider on the first machine's K·R queries, while the others are idle.
//
// Source: Woodworth (2021), eq. 132.
var SingleMachineSpider = sdk.DefineAlgorithm("single_machine_spider", spider{setting: always(placement.SingleMachineSetting)})

type spider struct {
	StepSize *sdk.Schedule `param:"step_size" min:"0" doc:"The step size η; by default the one that the theorem prescribes."`
	Accuracy *sdk.Scalar   `param:"accuracy" above:"0" doc:"ε: no step is longer than 2ηε."`
	Period   *int          `param:"period" min:"1" doc:"q, the updates from one fresh estimate to the next."`

	setting func(*sdk.Plan) (method.Setting, error)
}

func always(setting func(*sdk.Plan) method.Setting) func(*sdk.Plan) (method.Setting, error) {
	return func(p *sdk.Plan) (method.Setting, error) { return setting(p), nil }
}

func (a *spider) Plan(p *sdk.Plan) error {
	s, err := a.setting(p)
	if err != nil {
		return err
	}
	if err := placement.RequireRepeats(s); err != nil {
		return err
	}
	method.BelongsToSpan(p)
	s.Declare()
	period := math.Sqrt(float64(s.Steps))
	if a.StepSize == nil {
		period = a.prescribe(s.Prescribing())
	}
	if a.Period == nil {
		a.Period = new(max(1, int(method.Least(math.Ceil(period), float64(s.Steps)))))
	}
	return nil
}

// prescribe follows Theorem 1 with n₀ = max{1, 2σ/ε}, and returns the period. Its 4LΔn₀/ε² updates
// cost three gradients each, and are given half of the budget; the first estimate has the other half.
func (a *spider) prescribe(s method.Setting) (period float64) {
	smoothness := sdk.MeanSquaredSmoothness
	if !s.Knows(smoothness) && s.Knows(sdk.SampleSmoothness) {
		smoothness = sdk.SampleSmoothness
	}
	L, sigma, T := s.Constant(smoothness), math.Sqrt(s.Variance()), float64(s.Steps)
	if a.Accuracy == nil {
		signal := 24 * L * s.Gap() / T
		a.Accuracy = new(sdk.Const(max(math.Sqrt(signal), sdk.Pow(2*sigma*signal, 1.0/3), 2*sigma/math.Sqrt(T))))
	}
	ratio := sigma / a.Accuracy.Value()
	a.StepSize = new(sdk.Steady(1 / (2 * L * max(1, 2*ratio))))
	s.Prescribe(sdk.RandomIterate)
	return 2 * ratio * ratio
}

func (a spider) Run(run *sdk.Run) {
	x, before, v := run.Start(), run.Zeros(), run.Zeros()
	s, _ := a.setting(&sdk.Plan{Graph: run.Graph}) // planning has refused any error
	placement.Program(run, x, func(b *placement.Budget) {
		e := placement.NewEstimator(run, b, placement.InRounds(s))
		for t := 1; ; t++ {
			if (t-1)%*a.Period == 0 {
				v.Set()
				for range *a.Period {
					e.AddFresh(v, 1/float64(*a.Period), x)
				}
			} else {
				e.AddDifference(v, 1, x, before)
			}
			step := a.StepSize.At(t)
			if a.Accuracy != nil {
				reach := a.Accuracy.By(2)
				step = step.Mul(reach).Over(v.Norm().Max(reach))
			}
			before.Copy(x)
			x.SubScaled(step, v)
		}
	})
}
