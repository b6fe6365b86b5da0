package woodworth

import (
	"fmt"
	"math"
	"slices"

	"github.com/optsweep/optsweep/sdk"
)

// A construction is an instance as its proof sees it, from the origin.
type construction struct {
	sdk.Instance
	// nearest is the minimizer that is nearest the origin, where it may be one of many.
	nearest []float64
	// parameters are the inner ones, for people to read.
	parameters string
	// unproved says why there is no floor, if an assumption fails.
	unproved string
}

// need takes the floors away unless an assumption of their proof holds.
func (c *construction) need(holds bool, format string, args ...any) {
	if !holds && c.unproved == "" {
		c.unproved = fmt.Sprintf(format, args...)
	}
}

// from returns the instance for the spec's starting point.
func (c *construction) from(env *sdk.Env) (*sdk.Instance, error) {
	start, err := movedStart(env, c.Dimension)
	if start != nil {
		c.need(false, "the proof starts at zero")
		delete(c.Constants, sdk.InitialGap)
		if delete(c.Constants, sdk.Radius); c.nearest != nil {
			offset := slices.Clone(start)
			sdk.Axpy(offset, -1, c.nearest)
			c.Constants[sdk.Radius] = norm(offset)
		}
	}
	return c.instance(), err
}

func (c *construction) instance() *sdk.Instance {
	c.Floors = slices.DeleteFunc(c.Floors, func(b sdk.Bound) bool { return !(b.Value > 0 && b.Value <= math.MaxFloat64) })
	c.need(len(c.Floors) > 0, "the theorem's bound is zero for these constants")
	c.Notes = []sdk.Note{{Name: "parameters", Text: c.parameters}}
	if c.unproved != "" {
		c.Floors, c.Notes = nil, append(c.Notes, sdk.Note{Name: "no_floor", Text: c.unproved})
	}
	return &c.Instance
}

// movedStart returns the spec's starting point, unless that is the origin.
func movedStart(env *sdk.Env, dimension int) ([]float64, error) {
	start, err := env.Start(dimension)
	if err != nil || !slices.ContainsFunc(start, func(x float64) bool { return x != 0 }) {
		return nil, err
	}
	return start, nil
}

// homogeneous returns the constants of machines that share one H-smooth objective.
func homogeneous(smoothness, noise float64) sdk.Constants {
	return sdk.Constants{
		sdk.Smoothness: smoothness, sdk.MachineSmoothness: smoothness,
		sdk.Noise: noise, sdk.NoiseBound: noise, sdk.Heterogeneity: 0, sdk.HeterogeneityBound: 0,
	}
}

// atLeast returns the constant that the spec asked for, unless an override has made the true one larger.
func atLeast(asked, actual float64) float64 {
	if actual <= asked*(1+1e-12) {
		return asked
	}
	return actual
}

// A class is the convex or strongly convex functions that an instance is to be one of.
type class struct {
	Smoothness      float64  `param:"smoothness" default:"1" above:"0" doc:"H."`
	StrongConvexity float64  `param:"strong_convexity" default:"0" min:"0" doc:"λ."`
	Radius          *float64 `param:"radius" above:"0" doc:"B ≥ ‖x*‖; 1 by default if λ is 0."`
	InitialGap      *float64 `param:"initial_gap" above:"0" doc:"Δ ≥ F(0) − F*, in place of radius; 1 by default if λ is above 0."`
}

// settle leaves one of Radius and InitialGap set. The proof needs H ≥ condition·λ.
func (c *class) settle(condition float64) error {
	switch {
	case c.StrongConvexity*condition > c.Smoothness*(1+1e-12):
		return sdk.Refuse("strong_convexity", "this instance needs strong_convexity to be at most smoothness/%g, which is %g", condition, c.Smoothness/condition)
	case c.Radius != nil && c.InitialGap != nil:
		return sdk.Refuse("initial_gap", "radius and initial_gap both set the instance's size: give one of them")
	case c.InitialGap != nil && c.StrongConvexity == 0:
		return sdk.Refuse("initial_gap", "initial_gap is for the strongly convex instance: give strong_convexity too, or radius in its place")
	case c.Radius != nil || c.InitialGap != nil:
	case c.StrongConvexity == 0:
		c.Radius = new(1.0)
	default:
		c.InitialGap = new(1.0)
	}
	return nil
}

// constants returns those of a homogeneous instance in the class, with its true radius and gap.
func (c class) constants(noise, radius, gap float64) sdk.Constants {
	constants := homogeneous(c.Smoothness, noise)
	if constants[sdk.StrongConvexity] = c.StrongConvexity; c.Radius != nil {
		constants[sdk.Radius] = atLeast(*c.Radius, radius)
	} else {
		constants[sdk.InitialGap] = atLeast(*c.InitialGap, gap)
	}
	return constants
}

func norm(x []float64) float64 { return math.Sqrt(sdk.Dot(x, x)) }
