// Package largest keeps the coordinates of a vector that have the greatest magnitudes.
package largest

import "math"

// magnitude orders numbers as |x| does, and counts NaN as infinite, so that it is kept.
func magnitude(x float64) int64 { return min(int64(math.Float64bits(x)&^(1<<63)), 0x7ff<<52) }

// below is 1 if a < b and else 0, for magnitudes. A branch in its place would be a coin toss.
func below(a, b int64) int { return int(uint64(a-b) >> 63) }

// A Selector has room to find the k largest coordinates.
type Selector struct {
	K           int
	keys, spare []int64
	places      []int32
	values      []float64
}

// NewSelector is for vectors of d coordinates.
func NewSelector(k, d int) *Selector {
	return &Selector{k, make([]int64, d), make([]int64, d), make([]int32, d), make([]float64, d)}
}

// Keep sets all but the k largest to zero, and gives ties to the lower index. It selects
// only among those that pass a guess at the threshold, so that most coordinates are read once.
func (s *Selector) Keep(v []float64) {
	if s.K <= few && len(v) <= short {
		least, ties := kthOfFew(v, s.K)
		for j, x := range v {
			v[j], ties = keptAbove(x, least, ties)
		}
		return
	}
	places := s.atLeast(v, s.guess(v))
	if len(places) < s.K {
		places = s.atLeast(v, 0)
	}
	keys, values := s.keys[:len(places)], s.values[:len(places)]
	for i, j := range places {
		keys[i], values[i] = magnitude(v[j]), v[j]
	}
	least, ties := kthLargest(keys, s.spare, s.K)
	clear(v)
	for i, x := range values {
		v[places[i]], ties = keptAbove(x, least, ties)
	}
}

// keptAbove returns x if its magnitude is above the least or takes up one of the ties, and else 0.
func keptAbove(x float64, least int64, ties int) (kept float64, left int) {
	bar := least - int64(below(0, int64(ties))) // while ties are left, the least itself passes
	key := magnitude(x)
	return math.Float64frombits(math.Float64bits(x) & uint64((bar-key)>>63)), ties - below(key^least, 1)
}

// Up to so few of so many, keeping the largest in order costs less than a quickselect's mispredictions.
const few, short = 4, 100

// kthOfFew is kthLargest for the magnitudes of v.
func kthOfFew(v []float64, k int) (key int64, ties int) {
	var first, second, third, fourth int64
	for _, x := range v {
		key := magnitude(x)
		first, second, third, fourth = max(first, key), max(second, min(first, key)), max(third, min(second, key)), max(fourth, min(third, key))
	}
	largest := [few]int64{first, second, third, fourth}
	for _, other := range largest[:k] {
		ties += 1 - below(largest[k-1], other)
	}
	return largest[k-1], ties
}

// guess returns a magnitude that k coordinates very likely reach, from evenly spaced ones.
func (s *Selector) guess(v []float64) int64 {
	const spacing = 13
	sample := s.keys[:len(v)/spacing]
	expected := float64(s.K) / spacing
	rank := int(expected+float64(2*math.Sqrt(expected))) + 1
	if 2*rank > len(sample) {
		return 0
	}
	for i := range sample {
		sample[i] = magnitude(v[i*spacing])
	}
	key, _ := kthLargest(sample, s.spare, rank)
	return key
}

func (s *Selector) atLeast(v []float64, least int64) []int32 {
	places, n := s.places, 0
	for j, x := range v {
		places[n] = int32(j)
		n += 1 - below(magnitude(x), least)
	}
	return places[:n]
}

// kthLargest returns the k-th largest key, and how many of the k largest are equal to it. It is a
// quickselect, and spoils both slices.
func kthLargest(keys, spare []int64, k int) (key int64, ties int) {
	for luck := uint64(1); ; {
		n := len(keys)
		var picks [3]int64
		for i := range picks {
			luck = luck*6364136223846793005 + 1442695040888963407
			picks[i] = keys[(luck>>32)*uint64(n)>>32]
		}
		low, high := min(picks[0], picks[1]), max(picks[0], picks[1])
		pivot := max(high, picks[2])
		if 4*k > n {
			pivot = max(low, min(high, picks[2]))
		}
		larger, smaller := 0, 0
		for _, key := range keys {
			keys[larger], spare[smaller] = key, key
			larger, smaller = larger+below(pivot, key), smaller+below(key, pivot)
		}
		switch {
		case k <= larger:
			keys = keys[:larger]
		case k <= n-smaller:
			return pivot, k - larger
		default:
			keys, spare, k = spare[:smaller], keys, k-(n-smaller)
		}
	}
}
