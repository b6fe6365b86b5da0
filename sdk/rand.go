package sdk

import (
	"math"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/optsweep/optsweep/sdk/internal/stream"
)

// Rand is a stream of random numbers that has the same bits on every CPU.
type Rand struct{ state uint64 }

func randFor(k stream.Key) Rand { return Rand{stream.Mix(uint64(k))} }

// NewRand returns the stream for generating a problem's data or splits. Streams that differ in
// purpose, seed or any index are independent.
func NewRand(purpose string, seed int64, indexes ...int) *Rand {
	key := stream.Key(xxh3.HashString(purpose)).Family(int(seed))
	for _, i := range indexes {
		key = key.Family(i)
	}
	return new(randFor(key))
}

// Uint64 returns 64 random bits. It makes a *Rand a source for math/rand/v2.
func (r *Rand) Uint64() uint64 { return stream.Next(&r.state) }

// Float64 returns a uniform number in [0, 1).
func (r *Rand) Float64() float64 { return stream.Uniform(r.Uint64()) }

// IntN returns an integer in [0, n), uniform to within n/2^64.
func (r *Rand) IntN(n int) int { return stream.Below(r.Uint64(), n) }

// Normal returns a standard normal number, by the ziggurat method (Marsaglia & Tsang 2000).
func (r *Rand) Normal() float64 {
	var z [1]float64
	r.normals(z[:])
	return z[0]
}

func (r *Rand) normals(dst []float64) {
	local := *r // kept in a register
	for i := range dst {
		z, layer := layerPoint(local.Uint64())
		if math.Abs(z) >= ziggurat.edge[layer+1] {
			*r = local
			z = r.outsideCore(z, layer)
			local = *r
		}
		dst[i] = z
	}
	*r = local
}

func layerPoint(word uint64) (z float64, layer uint64) {
	layer = word % layers
	return float64(int64(word)>>11) * 0x1p-52 * ziggurat.edge[layer], layer
}

// outsideCore finishes a draw that may lie above the density.
func (r *Rand) outsideCore(z float64, layer uint64) float64 {
	if layer == 0 {
		for {
			past, height := -Log(1-r.Float64())/tailStart, -Log(1-r.Float64())
			if 2*height > past*past {
				return math.Copysign(tailStart+past, z)
			}
		}
	}
	low, high := ziggurat.height[layer], ziggurat.height[layer+1]
	if math.FMA(r.Float64(), high-low, low) < bell(z) {
		return z
	}
	return r.Normal()
}

// The density is covered by layers of equal area, the lowest of which has the tail.
const (
	layers    = 256
	tailStart = 3.6541528853610088
	layerArea = 0.004928673233974655
)

func bell(z float64) float64 { return Exp(-0.5 * z * z) }

var ziggurat = func() (z struct{ edge, height [layers + 1]float64 }) {
	z.edge[0], z.edge[1], z.height[1] = layerArea/bell(tailStart), tailStart, bell(tailStart)
	for i := 2; i < layers; i++ {
		z.height[i] = z.height[i-1] + layerArea/z.edge[i-1]
		z.edge[i] = math.Sqrt(-2 * Log(z.height[i]))
	}
	z.height[layers] = 1
	return z
}()

// words is how the kernels see streams and their keys.
func words[T Rand | stream.Key](x []T) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(x))), len(x))
}

// branch returns a stream that does not depend on how much of r a lane goes on to use.
func (r Rand) branch() Rand { return Rand{stream.Mix(^r.state)} }
