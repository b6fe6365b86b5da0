package method

import (
	"math"

	"github.com/optsweep/optsweep/plugins/num"
	"github.com/optsweep/optsweep/sdk"
)

func (s Setting) stronglyConvexSGD() []Theorem {
	switch {
	case s.StrongConvexity() <= 0:
		return nil
	case !s.drifts():
		return []Theorem{s.strongLemma9()}
	case s.Heterogeneous():
		return []Theorem{s.strongTheorem10()}
	}
	return []Theorem{s.strongTheorem6(), s.alone().strongLemma9()}
}

// twoPhases is the choice of Stich (2019) that all three results make, for the longest step 1/d. A
// short run keeps that step. A long one keeps it for x_t with t < first, and then takes
//
//	η_t = 2/(λ·u),  w_t = weight(u),  u = 2d/λ + t − T/2.
func (s Setting) twoPhases(smoothness, d float64, first int, weight func(u float64) float64) (theorem Theorem, short bool) {
	lambda, T := s.StrongConvexity(), float64(s.Steps)
	if T <= 2*smoothness/lambda {
		return Theorem{Step: sdk.Steady(1 / d), Weights: func(t int) float64 { return sdk.Pow(1-lambda/d, float64(-t-1)) }}, true
	}
	offset := sum(2*d/lambda, -T/2)
	return Theorem{
		// A schedule calls the step from x_t its update t + 1.
		Step: sdk.Steady(1/d).Until(first, sdk.PolynomialDecay(2/lambda, offset-1, 1)),
		Weights: func(t int) float64 {
			if t < first {
				return 0
			}
			return weight(offset + float64(t))
		},
	}, false
}

func (s Setting) strongLemma9() Theorem {
	H, lambda, T := s.Constant(sdk.Smoothness), s.StrongConvexity(), float64(s.Steps)
	theorem, _ := s.twoPhases(H, 2*H, (s.Steps+1)/2, num.Square)
	theorem.Bound = sum(64*H*num.Square(s.Radius())*sdk.Exp(-lambda*T/(4*H)), 36*s.Variance()/(lambda*T))
	theorem.Source = s.lemma9Source() + ", strongly convex"
	return theorem.provided(s.Sequential())
}

// strong returns the statistical term V, the term Q of the machines' drift, and λT/H.
func (c localTerms) strong(lambda float64) (statistical, drift, progress float64) {
	return num.Square(c.sigma) / (lambda * c.M * c.T), c.H * (num.Square(c.sigma)/c.K + num.Square(c.zeta)) / num.Square(lambda*c.R), lambda * c.T / c.H
}

// strongTheorem6 has 20 and 1024 where eq. 246 has 12 and 512, since eq. 238 drops a factor of 2.
func (s Setting) strongTheorem6() Theorem {
	c, lambda := s.localTerms(), s.StrongConvexity()
	V, Q, progress := c.strong(lambda)
	theorem, short := s.twoPhases(c.H, 4*c.H, s.Steps/2+1, func(u float64) float64 { return u })
	if short {
		theorem.Bound = sum(8*c.H*c.B*c.B*sdk.Exp(-progress/4), V, 2*Q)
	} else {
		theorem.Bound = sum(8*lambda*c.B*c.B*sdk.Exp(-progress/8), 20*V, 1024*Q*sdk.Log(9+progress))
	}
	theorem.Source = "Woodworth (2021), Theorem 6, strongly convex"
	return theorem
}

// strongTheorem10 has twice the printed constants in a long run, whose weights sum to T²/8, not T²/4.
func (s Setting) strongTheorem10() Theorem {
	c := s.localTerms()
	V, Q, progress := c.strong(s.StrongConvexity())
	theorem, short := s.twoPhases(c.H, 4*c.H, s.Steps/2+1, func(u float64) float64 { return u - 1 })
	if short {
		theorem.Bound = sum(4*c.H*c.B*c.B*sdk.Exp(-progress/4), V/2, 3*Q)
	} else {
		theorem.Bound = sum(162*s.Gap()*sdk.Exp(-progress/8), 48.5*V, 243*Q, 768*Q*sdk.Log(math.E+progress))
	}
	theorem.Source = "Woodworth (2021), Theorem 10, strongly convex"
	return theorem.provided(!s.partial())
}
