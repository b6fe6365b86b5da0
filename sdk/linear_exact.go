package sdk

import (
	"math"

	"github.com/optsweep/optsweep/sdk/internal/kernel"
)

// Measuring passes over all rows once for all points, a block of rows against a pair of columns at
// a time. Points for measuring are always laid out across lanes.

const (
	rowBlock  = 64
	pairLanes = 2 * kernel.Block
	// blocksPerLog keeps each of SoftplusSums' products within its 1000 factors.
	blocksPerLog = 48
)

// A rowPass is the margins z[row][lane] of one block of rows at one pair of columns.
type rowPass struct {
	*linearOracle
	s           *scope
	first, rows int
	picks       []kernel.Span
	z           []float64
}

// pairOf returns two columns, or the last one twice.
func pairOf(all columns, pair int) [2][]float64 {
	return [2][]float64{all[2*pair], all[min(2*pair+1, len(all)-1)]}
}

func (o *linearOracle) eachBlock(p *Points, f func(pass *rowPass, pair int)) {
	s := p.scope
	x := s.read(p.Point)
	pass := &rowPass{linearOracle: o, s: s, z: sized(&s.rowRoom.margins, rowBlock*pairLanes)}
	product := &kernel.MatrixOp{
		RowStride: o.Rows.Stride(), InnerStride: 1, Inner: s.dim, BStride: kernel.Block,
		Out: [2][]float64{pass.z, pass.z[kernel.Block:]}, OutStride: pairLanes,
	}
	for pass.first = 0; pass.first < o.Rows.Count; pass.first += rowBlock {
		pass.rows, pass.picks = min(rowBlock, o.Rows.Count-pass.first), pass.picks[:0]
		for i := 0; i < pass.rows && o.Rows.Sparse(); i++ {
			pass.picks = appendPick(pass.picks, pass.first+i)
		}
		o.locate(pass.picks)
		for pair := range (len(x) + 1) / 2 {
			if product.B = pairOf(x, pair); o.Rows.Sparse() {
				s.op.set(o, product.B[:], pass.picks, pass.rows, pass.z).dot(s)
			} else {
				product.A, product.Rows = o.Rows.Values[pass.first*o.Rows.Stride():], kernel.Pad(pass.rows)
				kernel.Active.Multiply(product)
			}
			if z := pass.margins(); o.Targets != nil {
				kernel.Active.Blend(z, 1, z, -1, pass.perRow(o.Targets))
			}
			f(pass, pair)
		}
	}
}

func (p *rowPass) margins() []float64 { return p.z[:p.rows*pairLanes] }

// perRow returns the block's part of values, shaped like the margins.
func (p *rowPass) perRow(values []float64) []float64 {
	return p.s.rowRoom.spread(values[p.first:][:p.rows], pairLanes)
}

func (p *rowPass) weigh() {
	if z := p.margins(); p.weights != nil {
		kernel.Active.Mul(z, z, p.perRow(p.weights))
	}
}

// meanWeight is what is left to multiply a sum over the rows by.
func (o *linearOracle) meanWeight() float64 {
	if o.weights != nil {
		return 1
	}
	return 1 / float64(o.Rows.Count)
}

func (o *linearOracle) Loss(p *Points) Scalar {
	s := p.scope
	pairs := (s.n + 1) / 2
	totals := make([]float64, pairs*pairLanes)
	if _, logistic := o.LinearModel.Loss.(LogisticLoss); logistic && o.weights == nil {
		sums := make([]kernel.SoftplusSums, pairs)
		o.eachBlock(p, func(pass *rowPass, pair int) { pass.sumLogistic(totals[pair*pairLanes:], &sums[pair]) })
	} else {
		o.eachBlock(p, func(pass *rowPass, pair int) { pass.sumValues(totals[pair*pairLanes:]) })
	}
	loss := s.perLane(func(i int) float64 { return totals[i] }).By(o.meanWeight())
	if o.L2 == 0 {
		return loss
	}
	return loss.Add(p.Point.NormSq().By(o.L2 / 2))
}

func (p *rowPass) sumValues(totals []float64) {
	p.LinearModel.Loss.Values(p.margins())
	p.weigh()
	for rows := p.rows; rows > 1; rows = (rows + 1) / 2 {
		half := p.z[:rows/2*pairLanes]
		kernel.Active.Blend(half, 1, half, 1, p.z[(rows+1)/2*pairLanes:])
	}
	kernel.Active.Blend(totals[:pairLanes], 1, totals, 1, p.z)
}

func (p *rowPass) sumLogistic(totals []float64, sums *kernel.SoftplusSums) {
	whole := p.z[:roundUp(p.rows*pairLanes, len(sums.Excess))]
	fill(whole[p.rows*pairLanes:], math.Inf(1)) // rows with no loss
	kernel.Active.SoftplusSum(sums, whole)
	if end := p.first + p.rows; end%(blocksPerLog*rowBlock) == 0 || end == p.Rows.Count {
		for i, excess := range sums.Excess {
			totals[i%pairLanes] += kernel.Log1p(excess) - sums.Negative[i]
		}
		*sums = kernel.SoftplusSums{}
	}
}

func (o *linearOracle) ExactGradient(p *Points) Vec {
	s, g := p.scope, p.Zeros()
	sum := s.read(g)
	if len(sum)%2 == 1 {
		sum = append(sum[:len(sum):len(sum)], s.newColumns(1)...)
	}
	product := &kernel.MatrixOp{
		RowStride: 1, InnerStride: o.Rows.Stride(), Rows: o.Rows.Stride(), BStride: pairLanes, OutStride: kernel.Block, Add: true,
	}
	o.eachBlock(p, func(pass *rowPass, pair int) {
		o.LinearModel.Loss.Slopes(pass.margins())
		pass.weigh()
		if product.Out = pairOf(sum, pair); o.Rows.Sparse() {
			s.op.set(o, product.Out[:], pass.picks, pass.rows, pass.z).add(s)
			return
		}
		product.A, product.Inner = o.Rows.Values[pass.first*o.Rows.Stride():], pass.rows
		product.B = [2][]float64{pass.z, pass.z[kernel.Block:]}
		kernel.Active.Multiply(product)
	})
	g.Set(g.By(o.meanWeight()), p.Point.By(o.L2))
	return g
}
