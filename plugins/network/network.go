// Package network is a fully connected network on rows of data. With no hidden layer it is a linear model.
package network

import (
	"math"

	"github.com/optsweep/optsweep/plugins/data/matrix"
	"github.com/optsweep/optsweep/plugins/loss"
	"github.com/optsweep/optsweep/sdk"
)

// An Activation is what a hidden unit does to its input.
type Activation struct {
	Apply func(z []float64)
	// Chain multiplies each slope by the derivative, given the unit's output.
	Chain func(slopes, outputs []float64)
}

// Activations lists them by name.
var Activations = map[string]Activation{"tanh": {tanh, chainTanh}, "relu": {relu, chainRelu}}

func tanh(z []float64) {
	matrix.Scale(z, 2)
	sdk.ExpAll(z)
	for k, e := range z {
		z[k] = 1 - 2/(e+1)
	}
}

func chainTanh(slopes, outputs []float64) {
	for k, y := range outputs {
		slopes[k] *= 1 - float64(y*y)
	}
}

func chainRelu(slopes, outputs []float64) {
	for k, y := range outputs {
		if !(y > 0) {
			slopes[k] *= y // 0, or a NaN that must not be hidden.
		}
	}
}

func relu(z []float64) {
	for k := range z {
		z[k] = max(z[k], 0)
	}
}

// A Network has its parameters layer by layer: each unit's weights, and then the layer's biases.
type Network struct {
	// Widths are those of the rows, the hidden layers and the outputs.
	Widths     []int
	Biases     bool
	Activation Activation
	Loss       loss.Loss
}

// Size returns the number of parameters.
func (n *Network) Size() int {
	size := 0
	for l := range len(n.Widths) - 1 {
		size += n.layerSize(l)
	}
	return size
}

func (n *Network) layerSize(l int) int {
	if n.Biases {
		return (n.Widths[l] + 1) * n.Widths[l+1]
	}
	return n.Widths[l] * n.Widths[l+1]
}

// A layer is one layer's part of a vector of parameters.
type layer struct {
	inputs          int
	weights, biases []float64
}

func (n *Network) layer(x []float64, l int) layer {
	for before := range l {
		x = x[n.layerSize(before):]
	}
	weights := n.Widths[l] * n.Widths[l+1]
	return layer{n.Widths[l], x[:weights], x[weights:n.layerSize(l)]}
}

func (l layer) unit(k int) []float64 { return l.weights[k*l.inputs:][:l.inputs] }

// Glorot returns zero biases and Gaussian weights of variance 2/(inputs + units) (Glorot & Bengio 2010).
func (n *Network) Glorot(seed int64) []float64 {
	x := make([]float64, n.Size())
	for l := range len(n.Widths) - 1 {
		random, weights := sdk.NewRand("weights", seed, l), n.layer(x, l).weights
		for j := range weights {
			weights[j] = random.Normal() * math.Sqrt(2/float64(n.Widths[l]+n.Widths[l+1]))
		}
	}
	return x
}
