package network

import (
	"github.com/optsweep/optsweep/plugins/data/matrix"
	"github.com/optsweep/optsweep/sdk"
)

// A pass takes rows through a network at one point, a block at a time.
type pass struct {
	*Network
	stages []stage
	// block has the rows that backward goes back to.
	block matrix.Matrix
	state []float64
}

// A stage is a layer in a pass.
type stage struct {
	layer
	// For each row of the block, the units' outputs and the weighted loss's derivatives by their inputs.
	outputs, slopes matrix.Matrix
	// bulk says that the pass has enough rows to pay for copying the weights and their gradient to panels.
	bulk            bool
	panel, gradient *sdk.Panel
}

func (n *Network) newPass() *pass {
	p := &pass{Network: n, state: make([]float64, n.Loss.Shape().Outputs)}
	for _, width := range n.Widths[1:] {
		p.stages = append(p.stages, stage{outputs: matrix.NewDense(matrix.BlockRows, width), slopes: matrix.NewDense(matrix.BlockRows, width)})
	}
	return p
}

// begin starts a pass at x over count of the rows.
func (p *pass) begin(x []float64, rows *matrix.Matrix, count int) {
	for l := range p.stages {
		s, units := &p.stages[l], p.Widths[l+1]
		s.layer = p.layer(x, l)
		uses := float64(count) / 8 // Dense rows have SIMD products either way.
		if l == 0 && rows.Sparse() {
			uses = float64(count) * float64(len(rows.Values)) / float64(rows.Count) / float64(s.inputs)
		}
		if s.bulk = units >= matrix.PanelFrom && uses >= 2; !s.bulk {
			continue
		}
		if s.panel == nil {
			s.panel, s.gradient = sdk.NewPanel(units, s.inputs), sdk.NewPanel(units, s.inputs)
		}
		s.panel.Set(s.weights)
	}
}

// forward returns the network's outputs for count rows from the first on.
func (p *pass) forward(rows *matrix.Matrix, first, count int) *matrix.Matrix {
	for l := range p.stages {
		s := &p.stages[l]
		s.outputs.Count, s.slopes.Count = count, count
		if s.bulk {
			s.panel.Multiply(s.outputs.Rows(), rows.Rows(), first)
		}
		for i := range count {
			z := s.outputs.Row(i)
			if !s.bulk {
				rows.Dots(z, first+i, s.weights)
			}
			for k, bias := range s.biases {
				z[k] += bias
			}
		}
		if l < len(p.stages)-1 {
			p.Activation.Apply(s.outputs.Values[:count*s.outputs.Rows().Stride()])
		}
		rows, first = &s.outputs, 0
	}
	return rows
}

// evaluate returns the loss of row i of the block, and notes its slopes times the weight.
func (p *pass) evaluate(i int, target, weight float64) float64 {
	last := &p.stages[len(p.stages)-1]
	value := p.Loss.Eval(target, last.outputs.Row(i), last.slopes.Row(i), p.state)
	matrix.Scale(last.slopes.Row(i), weight)
	return value
}

// backward adds the gradient for the block, once its rows are evaluated. Some of it waits for finish.
func (p *pass) backward(gradient []float64) {
	for l := len(p.stages) - 1; l > 0; l-- {
		s, below := &p.stages[l], &p.stages[l-1]
		s.addGradient(p.layer(gradient, l), &below.outputs)
		for i := range s.slopes.Count {
			slopes := below.slopes.Row(i)
			clear(slopes)
			for k, slope := range s.slopes.Row(i) {
				sdk.Axpy(slopes, slope, s.unit(k))
			}
			p.Activation.Chain(slopes, below.outputs.Row(i))
		}
	}
	p.stages[0].addGradient(p.layer(gradient, 0), &p.block)
}

func (s *stage) addGradient(into layer, inputs *matrix.Matrix) {
	if s.bulk {
		s.gradient.AddRows(s.slopes.Rows(), inputs.Rows(), 0)
	}
	for i := range s.slopes.Count {
		slopes := s.slopes.Row(i)
		if sdk.Axpy(into.biases, 1, slopes); !s.bulk {
			inputs.AddOuter(into.weights, slopes, i)
		}
	}
}

// finish ends a pass that went backward.
func (p *pass) finish(gradient []float64) {
	for l := range p.stages {
		if s := &p.stages[l]; s.bulk {
			s.gradient.AddTo(p.layer(gradient, l).weights)
			s.gradient.Clear()
		}
	}
}
