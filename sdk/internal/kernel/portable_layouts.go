package kernel

import "math"

func combine(dst [][]float64, terms []Term, size int, lanes func(t *Term, column int) block) {
	var coefficients [MaxTerms]block
	var sources [MaxTerms][]float64
	for c, column := range dst {
		for t := range terms {
			k, each := filled(terms[t].K), lanes(&terms[t], c)
			coefficients[t].setProduct(&k, &each)
			sources[t] = terms[t].Columns[c]
		}
		for i := 0; i < size; i += Block {
			var sum block
			sum.setProduct(&coefficients[0], blockAt(sources[0], i))
			for t := 1; t < len(terms); t++ {
				sum.addProduct(&coefficients[t], blockAt(sources[t], i))
			}
			*blockAt(column, i) = sum
		}
	}
}

func combineAcross(dst [][]float64, terms []Term, size int) {
	combine(dst, terms, size, func(t *Term, c int) block { return *blockAt(t.Lanes, c*Block) })
}

func combineAlong(dst [][]float64, terms []Term, size int) {
	combine(dst, terms, size, func(t *Term, c int) block { return filled(t.Lanes[c]) })
}

// totals adds up the 8 parts of a dot product in each lane.
func totals(out *block, p *[Block]block) {
	for lane := range out {
		parts := block{p[0][lane], p[1][lane], p[2][lane], p[3][lane], p[4][lane], p[5][lane], p[6][lane], p[7][lane]}
		out[lane] = parts.total()
	}
}

func dotAcross(out []float64, a, b [][]float64, dim int) {
	for c := range a {
		var parts [Block]block
		for j := range dim {
			parts[j%Block].addProduct(blockAt(a[c], j*Block), blockAt(b[c], j*Block))
		}
		totals(blockAt(out, c*Block), &parts)
	}
}

func dotPadded(a, b []float64, dim int) float64 {
	var parts block
	for j := 0; j < dim; j += Block {
		parts.addProduct(blockAt(a, j), blockAt(b, j))
	}
	return parts.total()
}

func dotAlong(out []float64, a, b [][]float64, dim int) {
	for c := range a {
		out[c] = dotPadded(a[c], b[c], dim)
	}
}

// each calls f with every pair of a row and a column, and the pair's number.
func (op *RowOp) each(f func(i int, row Span, column []float64)) {
	for p, row := range op.Picks {
		for c, column := range op.Columns[p/op.Repeat*op.Share:][:op.Share] {
			f(p*op.Share+c, row, column)
		}
	}
}

func denseDotAcross(op *RowOp) {
	op.each(func(i int, row Span, column []float64) {
		var parts [Block]block
		for j := range min(Block, op.Dim) {
			parts[j].addProducts(op.Values[row.Start+j:], Block, column[j*Block:], Block*Block, Pad(op.Dim-j)/Block)
		}
		totals(blockAt(op.Lanes, i*Block), &parts)
	})
}

func denseDotAlong(op *RowOp) {
	op.each(func(i int, row Span, column []float64) {
		op.Lanes[i] = dotPadded(op.Values[row.Start:], column, op.Dim)
	})
}

func denseAddAcross(op *RowOp) {
	op.each(func(i int, row Span, column []float64) {
		step := blockAt(op.Lanes, i*Block)
		for j, value := range op.Values[row.Start:][:op.Dim] {
			blockAt(column, j*Block).addScaled(value, step)
		}
	})
}

func denseAddAlong(op *RowOp) {
	op.each(func(i int, row Span, column []float64) {
		for j := 0; j < op.Dim; j += Block {
			blockAt(column, j).addScaled(op.Lanes[i], blockAt(op.Values, row.Start+j))
		}
	})
}

// entry returns a sparse row's value at p, and factor what a whole row is multiplied by besides.
func (op *RowOp) entry(p int) float64 {
	if op.Level {
		return 1
	}
	return op.Values[p]
}

func (op *RowOp) factor(row Span) float64 {
	if op.Level {
		return row.Value
	}
	return 1
}

func sparseDotAcross(op *RowOp) {
	op.each(func(i int, row Span, column []float64) {
		var sum block
		for p := row.Start; p < row.End; p++ {
			sum.addScaled(op.entry(p), blockAt(column, int(op.Indices[p])*Block))
		}
		blockAt(op.Lanes, i*Block).setProduct(&sum, new(filled(op.factor(row))))
	})
}

func sparseDotAlong(op *RowOp) {
	op.each(func(i int, row Span, column []float64) {
		sum := 0.0
		for p := row.Start; p < row.End; p++ {
			sum = math.FMA(op.entry(p), column[op.Indices[p]], sum)
		}
		op.Lanes[i] = sum * op.factor(row)
	})
}

func sparseAddAcross(op *RowOp) {
	op.each(func(i int, row Span, column []float64) {
		step := filled(op.factor(row))
		step.setProduct(&step, blockAt(op.Lanes, i*Block))
		for p := row.Start; p < row.End; p++ {
			blockAt(column, int(op.Indices[p])*Block).addScaled(op.entry(p), &step)
		}
	})
}

func sparseAddAlong(op *RowOp) {
	op.each(func(i int, row Span, column []float64) {
		step := op.Lanes[i] * op.factor(row)
		for p := row.Start; p < row.End; p++ {
			column[op.Indices[p]] = math.FMA(step, op.entry(p), column[op.Indices[p]])
		}
	})
}
