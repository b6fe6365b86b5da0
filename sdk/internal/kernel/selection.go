package kernel

import "github.com/optsweep/optsweep/sdk/internal/largest"

func keepLargest(columns [][]float64, size int, room []float64) {
	x := make([]float64, size/Block)
	selector := largest.NewSelector(len(room)/Block, len(x))
	for _, column := range columns {
		for lane := range Block {
			for j := range x {
				x[j] = column[j*Block+lane]
			}
			selector.Keep(x)
			for j, value := range x {
				column[j*Block+lane] = value
			}
		}
	}
}
