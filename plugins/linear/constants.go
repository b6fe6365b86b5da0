package linear

import (
	"math"
	"slices"

	"github.com/optsweep/optsweep/plugins/data"
	"github.com/optsweep/optsweep/plugins/data/matrix"
	"github.com/optsweep/optsweep/plugins/linear/solve"
	"github.com/optsweep/optsweep/plugins/loss"
	"github.com/optsweep/optsweep/sdk"
)

// A solution is what is known of a model. Its noise is that of one row, and an infinite constant is
// one that has no bound, which the SDK leaves out.
type solution struct {
	Constants sdk.Constants
	Minimizer []float64
	Remark    string
}

func (m model) solve(loaded *data.Loaded, l loss.Loss, start []float64) (solution, error) {
	samples, weights := loaded.Weighted()
	objective := solve.Objective{Rows: samples.Rows.Operator(), Targets: samples.Labels, Weights: weights, Loss: l, L2: m.L2}
	if start == nil {
		start = make([]float64, l.Shape().Outputs*samples.Rows.Dimension)
	}
	optimum := solve.Minimize(objective, start)
	// Neither the losses nor the penalty are ever negative, so this is a bound even where F* is unknown.
	gap := max(objective.Value(start)+penalty(m.NonconvexL2, start)-optimum.Value, 0)
	s := solution{Constants: sdk.Constants{sdk.InitialGap: gap}, Remark: optimum.Remark}
	if m.NonconvexL2 > 0 {
		optimum, s.Remark = solve.Optimum{}, "F is not convex, so F* is unknown and initial_gap is a bound"
	}
	if optimum.Known {
		s.Constants[sdk.Optimum] = optimum.Value
	}
	if len(optimum.Point) > 0 {
		offset := slices.Clone(start)
		sdk.Axpy(offset, -1, optimum.Point)
		s.Constants[sdk.Radius] = math.Sqrt(sdk.Dot(offset, offset))
	}
	if optimum.Nearest {
		s.Minimizer = optimum.Point
	}

	clients := describeClients(loaded, objective, optimum.Point)
	m.addSmoothness(s.Constants, objective, clients)
	addSpreads(s.Constants, l.Shape(), clients, len(optimum.Point) > 0)
	return s, m.addConvexity(s.Constants, objective)
}

// clientFigures are the largest of each figure over the clients, and its mean.
type clientFigures struct {
	count      int
	most, mean solve.Client
}

func describeClients(loaded *data.Loaded, whole solve.Objective, minimizer []float64) clientFigures {
	each, square := make([]solve.Client, loaded.Clients()), sdk.Dot(minimizer, minimizer)
	matrix.Each(len(each), func(c int) {
		objective := whole
		if loaded.Shards != nil {
			own := loaded.Client(c)
			objective.Rows, objective.Targets, objective.Weights = own.Rows.Operator(), own.Labels, matrix.Uniform(own.Rows.Count)
		}
		each[c] = solve.Describe(objective, minimizer, square)
	})
	figures := clientFigures{count: len(each)}
	most, mean := &figures.most, &figures.mean
	for _, c := range each {
		most.TopEigenvalue, most.Variance = max(most.TopEigenvalue, c.TopEigenvalue), max(most.Variance, c.Variance)
		most.MeanSquare, most.MaxSquare = max(most.MeanSquare, c.MeanSquare), max(most.MaxSquare, c.MaxSquare)
		mean.TopEigenvalue += c.TopEigenvalue / float64(len(each))
		mean.GradientSquare += c.GradientSquare / float64(len(each))
	}
	return figures
}

func (m model) addSmoothness(constants sdk.Constants, objective solve.Objective, clients clientFigures) {
	top := clients.most.TopEigenvalue
	if clients.count > 1 {
		top = min(top, objective.Rows.TopEigenvalue(objective.Weights))
	}
	shape := objective.Loss.Shape()
	bound := func(square float64) float64 {
		return float64(shape.MaxCurvature*square) + m.L2 + float64(2*m.NonconvexL2)
	}
	constants[sdk.Smoothness] = bound(top)
	constants[sdk.MachineSmoothness] = bound(clients.most.TopEigenvalue)
	constants[sdk.SampleSmoothness] = bound(clients.most.MaxSquare)
	if m.NonconvexL2 == 0 {
		constants[sdk.HessianSmoothness] = shape.MaxThird * math.Sqrt(clients.most.MaxSquare) * top
	}
}

// addSpreads sets the noise and the heterogeneity. Their bounds hold because a variance is at most a
// second moment, and a client's mean of slope·row has a norm of at most MaxSlope·√λmax.
func addSpreads(constants sdk.Constants, shape loss.Shape, clients clientFigures, atMinimizer bool) {
	constants[sdk.NoiseBound] = shape.MaxSlope * math.Sqrt(clients.most.MeanSquare)
	constants[sdk.HeterogeneityBound] = shape.MaxSlope * math.Sqrt(clients.mean.TopEigenvalue)
	if atMinimizer {
		constants[sdk.Noise] = math.Sqrt(clients.most.Variance)
		constants[sdk.Heterogeneity] = math.Sqrt(clients.mean.GradientSquare)
	}
}

func (m model) addConvexity(constants sdk.Constants, objective solve.Objective) error {
	if m.NonconvexL2 > 0 {
		return nil
	}
	var spectrum solve.Spectrum
	curvature := objective.Loss.Shape().MinCurvature
	if curvature > 0 {
		var err error
		if spectrum, err = solve.LowerSpectrum(objective.Rows, objective.Weights); err != nil {
			return err
		}
	}
	convexity := m.L2 + float64(curvature*spectrum.Least)
	constants[sdk.StrongConvexity] = convexity
	if convexity > 0 {
		constants[sdk.QuadraticGrowth] = convexity
	} else if spectrum.LeastPositive > 0 {
		constants[sdk.QuadraticGrowth] = curvature * spectrum.LeastPositive
	}
	return nil
}
