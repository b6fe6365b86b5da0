package kernel

import "math"

func differences(dst, src [][]float64, size int, k float64, forward bool) {
	for c, column := range dst {
		var neighbour block
		for n := 0; n < size; n += Block {
			i := n
			if forward {
				i = size - Block - n
			}
			own := *blockAt(src[c], i)
			for lane := range own {
				column[i+lane] = k * (own[lane] - neighbour[lane])
			}
			neighbour = own
		}
	}
}

func progress(out []float64, columns [][]float64, dim int, _, threshold float64) {
	for c, column := range columns {
		for lane := range Block {
			j := dim
			for j > 0 && math.Abs(column[(j-1)*Block+lane]) <= threshold {
				j--
			}
			out[c*Block+lane] = float64(j)
		}
	}
}

func clamp(dst, x []float64, limit float64) {
	for i := range dst {
		dst[i] = x[i]
		if math.Abs(x[i]) > limit {
			dst[i] = math.Copysign(limit, x[i])
		}
	}
}
