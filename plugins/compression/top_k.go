package compression

import "github.com/optsweep/optsweep/sdk"

// TopK keeps the k coordinates of the greatest magnitude, and sets the others to zero.
//
// Ties go to the lower index. It is biased, and ‖C(v) − v‖² ≤ (1 − k/d)·‖v‖². A message has k values with
// their indices, in k·(64 + ⌈log₂ d⌉) bits, or 64·d if that is less.
//
// Source: Stich, Cordonnier & Jaggi (2018).
var TopK = sdk.DefineBlock("top_k", topK{})

type topK struct{ Size sparsity }

func (b topK) codec(d int) codec {
	k, c := b.Size.sparse("top_k", d)
	c.compress = func(_ *sdk.Machines, v sdk.Vec) { v.KeepLargest(k) }
	return c
}
