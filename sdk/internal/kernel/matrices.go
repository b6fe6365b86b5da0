package kernel

import "math"

func dots(out, matrix, x []float64) {
	whole := len(x) &^ (Block - 1)
	for k := range out {
		row := matrix[k*len(x):][:len(x)]
		sum := dotPadded(x, row, whole)
		for j := whole; j < len(x); j++ {
			sum = math.FMA(x[j], row[j], sum)
		}
		out[k] = sum
	}
}

func addOuter(matrix, a, x []float64) {
	for k, factor := range a {
		row := matrix[k*len(x):][:len(x)]
		for j, value := range x {
			row[j] = math.FMA(factor, value, row[j])
		}
	}
}
