package method

import (
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

// The results here and in sgd_strongly_convex.go are those of Woodworth (2021), with the constants
// of their proofs in Appendices B.2 and B.5.

// localTerms are the symbols of Theorems 6 and 10.
type localTerms struct {
	H, B, sigma, zeta float64
	M, K, R, T        float64
}

func (s Setting) localTerms() localTerms {
	c := localTerms{
		B: s.Radius(), sigma: s.Constant(sdk.NoiseBound),
		M: float64(s.Machines), K: float64(s.Graph.LocalSteps), R: float64(s.Graph.Rounds), T: float64(s.Steps),
	}
	if s.Heterogeneous() {
		c.H, c.zeta = s.Constant(sdk.MachineSmoothness), s.Constant(sdk.HeterogeneityBound)
	} else {
		c.H = s.Constant(sdk.Smoothness)
	}
	return c
}

// drifts reports whether machines' copies move apart in a way that the sequential theorems do not cover.
func (s Setting) drifts() bool { return s.Local && s.Machines > 1 && !s.Sequential() }

// alone is the setting of one of the machines, which Local SGD is never worse than (Lemma 9).
func (s Setting) alone() Setting {
	s.Machines, s.Local = 1, false
	return s
}

// ConvexSGD returns the best result for SGD that does not use strong convexity. Its step is constant.
func (s Setting) ConvexSGD() Theorem { return Best(s.convexSGD()) }

func (s Setting) convexSGD() []Theorem {
	switch {
	case !s.drifts():
		return []Theorem{s.lemma9()}
	case s.Heterogeneous():
		return []Theorem{s.theorem10()}
	}
	return []Theorem{s.theorem6(), s.alone().lemma9()}
}

// lemma9Source names the result that Lemma 9 becomes in the setting.
func (s Setting) lemma9Source() string {
	switch {
	case s.Local && s.Machines > 1 && s.Graph.LocalSteps > 1:
		return "Woodworth (2021), Corollary 1, with the constants of Lemma 9"
	case s.Machines*s.Queries > 1:
		return "Woodworth (2021), Theorem 8, with the constants of Lemma 9"
	}
	return "Woodworth (2021), Lemma 9"
}

func (s Setting) lemma9() Theorem {
	H, B, sigma, T := s.Constant(sdk.Smoothness), s.Radius(), math.Sqrt(s.Variance()), float64(s.Steps)
	return Theorem{
		Step:    sdk.Steady(Least(1/(2*H), B/(sigma*math.Sqrt(T)))),
		Weights: s.uniform,
		Bound:   sum(2*H*B*B/T, 2*sigma*B/math.Sqrt(T)),
		Source:  s.lemma9Source(),
	}.provided(s.Sequential())
}

// noiseSteps are the step sizes that Theorems 6 and 10 share.
func (c localTerms) noiseSteps() float64 {
	return Least(1/(4*c.H), c.B*math.Sqrt(c.M/c.T)/c.sigma, cubeRoot(num.Square(c.B/(c.sigma*c.K))/(c.H*c.R)))
}

// drift is (H·v·B⁴/R²)^(1/3), where v is σ²/K or ζ̄².
func (c localTerms) drift(v float64) float64 { return cubeRoot(c.H * v * num.Square(c.B*c.B/c.R)) }

func (s Setting) theorem6() Theorem {
	c := s.localTerms()
	return Theorem{
		Step:    sdk.Steady(c.noiseSteps()),
		Weights: s.uniform,
		Bound:   sum(8*c.H*c.B*c.B/c.T, 4*c.sigma*c.B/math.Sqrt(c.M*c.T), 10*c.drift(num.Square(c.sigma)/c.K)),
		Source:  "Woodworth (2021), Theorem 6",
	}
}

// theorem10 takes the steps that minimize eq. 424. Those printed in eq. 425 do not shrink with R.
func (s Setting) theorem10() Theorem {
	c := s.localTerms()
	return Theorem{
		Step:    sdk.Steady(Least(c.noiseSteps(), cubeRoot(num.Square(c.B/(c.zeta*c.K))/(c.H*c.T)))),
		Weights: s.uniform,
		Bound:   sum(4*c.H*c.B*c.B/c.T, 2*c.sigma*c.B/math.Sqrt(c.M*c.T), 13*c.drift(num.Square(c.sigma)/c.K), 13*c.drift(num.Square(c.zeta))),
		Source:  "Woodworth (2021), Theorem 10",
	}.provided(!s.partial())
}

// givenStep returns what the same proofs say of the uniform average, for a step that the spec chose.
func (s Setting) givenStep(step sdk.Schedule) Theorem {
	eta, constant := step.Constant()
	if !constant {
		return Theorem{Step: step, Bound: math.NaN()}
	}
	c := s.localTerms()
	result := func(equation string, holds bool, terms ...float64) Theorem {
		return Theorem{step, s.uniform, sum(terms...), "Woodworth (2021), eq. " + equation}.provided(holds && eta > 0)
	}
	bias, noise := c.B*c.B/(eta*c.T), float64(eta*num.Square(c.sigma))
	switch {
	case !s.drifts():
		return result("213", s.Sequential() && eta <= 1/(2*s.Constant(sdk.Smoothness)), bias, eta*s.Variance())
	case s.Heterogeneous():
		return result("424", !s.partial() && eta <= 1/(4*c.H), bias, noise/c.M, 12*c.H*c.K*eta*noise, 12*c.H*num.Square(c.K*eta*c.zeta))
	}
	return Best([]Theorem{
		result("222", eta <= 1/(4*c.H), 2*bias, 2*noise/c.M, 8*c.H*(c.M-1)*(c.K-1)*eta*noise/c.M),
		result("213", eta <= 1/(2*c.H), bias, noise),
	})
}
