// Package num has the small helpers that the plugins' formulas share.
package num

// Square rounds its product, so that no CPU fuses it with a sum.
func Square(x float64) float64 { return float64(x * x) }

// Or returns an optional attribute if it is given, and else the value that is derived for it.
func Or[T any](override *T, derived T) T {
	if override != nil {
		return *override
	}
	return derived
}
