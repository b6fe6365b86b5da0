package compression

import (
	"fmt"
	"math"

	"github.com/optsweep/optsweep/sdk"
)

// Quantize rounds each coordinate up or down at random, to a multiple of ‖v‖/s.
//
//	C(v)_j = (‖v‖/s)·⌊s·v_j/‖v‖ + u_j⌋    with u_j uniform in [0, 1)
//
// It is unbiased, with ω = min{d/s², √d/s}. A message has the norm and one of 2s + 1 levels for each
// coordinate, in 64 + d·⌈log₂(2s + 1)⌉ bits. The paper's code of varying length is not used.
//
// Source: Alistarh, Grubic, Li, Tomioka & Vojnovic (2017), QSGD.
var Quantize = sdk.DefineBlock("quantize", quantize{})

type quantize struct {
	Levels *int `param:"levels" min:"1" max:"1e9" doc:"s, the number of levels above zero; by default ⌈√d⌉, for which ω ≤ 1."`
}

func (b quantize) codec(d int) codec {
	root := math.Sqrt(float64(d))
	s := math.Ceil(root)
	if b.Levels != nil {
		s = float64(*b.Levels)
	}
	return codec{
		name: fmt.Sprintf("quantize with %.0f levels", s), bits: floatBits + d*bitsFor(2*int(s)+1),
		unbiased: true, omega: min(float64(d)/(s*s), root/s), contractive: true, classes: []string{sdk.ZeroRespecting},
		compress: func(m *sdk.Machines, v sdk.Vec) {
			norm := v.Norm()
			v.Set(v.Times(sdk.Const(s).Over(norm)), m.Draw(uniforms).By(1))
			v.Floor(v)
			v.Scale(norm.By(1 / s))
		},
	}
}

func uniforms(u []float64, coins *sdk.Rand) {
	local := *coins // kept in a register
	for j := range u {
		u[j] = local.Float64()
	}
}
