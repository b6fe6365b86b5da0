package kernel

import "math"

// A SlopeOp sets, in each coordinate of each column of Dst, with y = Point − Center,
//
//	Dst = Other + (Point's factor)·((Below if y < 0, else Above)·y + (Tilt's factor)·Direction)
//
// Other may have no columns, and Tilt needs none. Dst may be the columns of Point or of Other.
type SlopeOp struct {
	// These have a number for each coordinate, and room with zeros up to a whole block.
	Center, Below, Above, Direction []float64
	Dst                             [][]float64
	Point, Other, Tilt              Term
	// InPlace may be set if Dst, Point and Other have the same columns, and Other's factor is 1.
	InPlace bool
}

func slopeAcross(op *SlopeOp) { slope(op, Block) }
func slopeAlong(op *SlopeOp)  { slope(op, 1) }

func slope(op *SlopeOp, width int) {
	for c, column := range op.Dst {
		for lane := range width {
			factor := func(t *Term) float64 { return t.K * t.Lanes[c*width+lane] }
			step, tilt, point := factor(&op.Point), factor(&op.Tilt), op.Point.Columns[c]
			for j := range Pad(len(op.Center)*width) / width {
				i := j*width + lane
				if g := op.at(j, point[i], tilt, width > 1); len(op.Other.Columns) == 0 {
					column[i] = step * g
				} else {
					column[i] = math.FMA(step, g, float64(factor(&op.Other)*op.Other.Columns[c][i]))
				}
			}
		}
	}
}

// at returns the tilted slope in coordinate j. Across lanes, one with neither a kink nor a direction
// does not get the tilt times zero.
func (op *SlopeOp) at(j int, x, tilt float64, across bool) float64 {
	center, left, right, direction := op.Center[:j+1][j], op.Below[:j+1][j], op.Above[:j+1][j], op.Direction[:j+1][j]
	if across && math.Float64bits(direction) == 0 && math.Float64bits(left) == math.Float64bits(right) {
		return float64(right * (x - center))
	}
	if x < center {
		right = left
	}
	return math.FMA(tilt, direction, float64(right*(x-center)))
}
