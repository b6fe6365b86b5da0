package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/optsweep/optsweep/theory"
)

// A boundsReport is one setting's rates, with its place in a spec if it has one.
type boundsReport struct {
	Graph   string `json:"graph,omitempty"`
	Problem string `json:"problem,omitempty"`
	Point   string `json:"point,omitempty"`
	theory.Report
}

type boundsOptions struct {
	invocation
	setting theory.Setting
	target  float64
	json    bool
}

var graphFlags = []string{"machines", "local-steps", "rounds", "delay", "nonconvex"}

func (a *app) boundsCommand() *cobra.Command {
	var o boundsOptions
	command := &cobra.Command{
		Use:   "bounds [SPEC]",
		Short: "Evaluate the rates of Woodworth (2021) term by term",
		Long: `Bounds prints the thesis's rates for the constants and the graph in the flags, or for
each graph and problem of a spec: every term, the one that dominates, and the method
that is minimax optimal there. A rate holds up to an unknown factor, so it is no bound
on a run. One that lacks a constant is left out, and named at the end.

Without a spec the machines are identical, unless a heterogeneity is given. With one,
constants in the flags add to or replace those of its problems.`,
		Example: `  optsweep bounds -H 1 -B 1 --noise 1 -M 16 -K 100 -R 10
  optsweep bounds -H 1 --strong-convexity 0.01 --initial-gap 1 --noise 1 --heterogeneity 0.1 -M 16 -K 100 -R 10
  optsweep bounds -H 1 -B 1 --noise 1 -M 16 -K 100 -R 100 --target 0.01
  optsweep bounds sweep.hcl --json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSpecs,
		RunE: func(command *cobra.Command, args []string) error {
			if err := o.read(command.Flags(), args); err != nil {
				return err
			}
			reports, err := a.boundsReports(command.Context(), o)
			if err != nil {
				return err
			}
			if o.json {
				encoder := json.NewEncoder(a.out)
				encoder.SetEscapeHTML(false)
				encoder.SetIndent("", "  ")
				return encoder.Encode(map[string]any{"version": 1, "settings": reports})
			}
			printBounds(a.out, reports, o.target)
			return nil
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	for _, c := range theory.Constants {
		flags.Float64P(constantFlag(c.Name), map[string]string{"smoothness": "H", "radius": "B"}[c.Name], 0, c.Symbol+", "+c.Doc)
	}
	flags.Int64VarP(&o.setting.Machines, "machines", "M", 1, "the machines, `M`")
	flags.Int64VarP(&o.setting.LocalSteps, "local-steps", "K", 1, "each machine's queries in a round, `K`")
	flags.Int64VarP(&o.setting.Rounds, "rounds", "R", 0, "the rounds, `R`, or the steps of the delay graph")
	flags.Int64Var(&o.setting.Delay, "delay", 0, "take the delay graph, with the delay τ")
	flags.BoolVar(&o.setting.Nonconvex, "nonconvex", false, "leave out the rates that need convexity")
	flags.Float64Var(&o.target, "target", 0, "add the fewest rounds that reach `EPS`, with K·R fixed")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	o.addVarFlag(command)
	return command
}

// constantFlag names a constant's flag. As in the hard instances' attributes, noise is σ everywhere.
func constantFlag(name string) string {
	if name == "noise_bound" {
		return "noise"
	}
	return strings.ReplaceAll(name, "_", "-")
}

func (o *boundsOptions) read(flags *pflag.FlagSet, args []string) error {
	s := &o.setting
	s.Constants = map[string]float64{}
	for _, c := range theory.Constants {
		if name := constantFlag(c.Name); flags.Changed(name) {
			value, _ := flags.GetFloat64(name) // it was defined as one
			if s.Constants[c.Name] = value; !(value >= 0) || math.IsInf(value, 0) {
				return usageError("--%s must be finite and at least 0, not %g", name, value)
			}
		}
	}
	if flags.Changed("target") && !(o.target > 0) {
		return usageError("--target must be above 0, not %g", o.target)
	}
	if len(args) == 1 {
		if i := slices.IndexFunc(graphFlags, flags.Changed); i >= 0 {
			return usageError("the spec decides what --%s says: leave the flag out, or set a variable with --var", graphFlags[i])
		}
		o.Spec = args[0]
		return nil
	}

	smoothness, smooth := s.Constants["smoothness"]
	switch {
	case !flags.Changed("rounds") || len(s.Constants) == 0:
		return usageError("give a spec, or --rounds and the problem's constants, as in: optsweep bounds -H 1 -B 1 --noise 1 -M 16 -K 100 -R 10")
	case len(o.Vars) > 0:
		return usageError("--var sets a variable of a spec, and there is none")
	case min(s.Machines, s.LocalSteps, s.Rounds) < 1 || flags.Changed("delay") && s.Delay < 1:
		return usageError("--machines, --local-steps, --rounds and --delay must be at least 1")
	case float64(s.LocalSteps)*float64(s.Rounds) > 1e15:
		return usageError("--local-steps times --rounds must be at most 1e15")
	case s.Delay > 0 && max(s.Machines, s.LocalSteps) > 1:
		return usageError("the delay graph has one query a step: leave out --machines and --local-steps, and give its steps as --rounds")
	case s.Delay > 0 && o.target > 0:
		return usageError("--target trades local steps for rounds, and the delay graph has none")
	case smooth && s.Constants["strong_convexity"] > smoothness:
		return usageError("--strong-convexity cannot be above --smoothness")
	}
	// The thesis's H is that of every machine. And ζ* = 0 does not make the machines identical.
	if smooth && !flags.Changed("machine-smoothness") {
		s.Constants["machine_smoothness"] = smoothness
	}
	s.Heterogeneous = s.Machines > 1 && (s.Constants["heterogeneity"] > 0 || s.Constants["heterogeneity_bound"] > 0 ||
		flags.Changed("heterogeneity") && !flags.Changed("heterogeneity-bound"))
	return nil
}

func (a *app) boundsReports(ctx context.Context, o boundsOptions) (reports []boundsReport, err error) {
	if o.Spec == "" {
		return []boundsReport{{Report: theory.Evaluate(o.setting, o.target)}}, nil
	}
	problems, err := a.prepareProblems(ctx, o.invocation)
	if err != nil {
		return nil, err
	}
	for _, p := range problems {
		graph, facts := p.Wire.Graph, p.Prepared.Facts
		s := theory.Setting{
			Machines: graph.Machines, LocalSteps: graph.LocalSteps, Rounds: graph.Rounds, Delay: graph.Delay, Sampled: graph.Clients > 0,
			Heterogeneous: facts.Heterogeneous && cmp.Or(graph.Clients, graph.Machines) > 1, Nonconvex: facts.Nonconvex, Constants: map[string]float64{},
		}
		maps.Copy(s.Constants, facts.Constants)
		maps.Copy(s.Constants, o.setting.Constants)
		target := o.target
		if s.Delay > 0 && target > 0 {
			a.log.Warn().Str("graph", p.Graph).Msg("the delay graph has no local steps to trade for rounds, so --target passes over it")
			target = 0
		}
		reports = append(reports, boundsReport{p.Graph, p.Block, p.Point, theory.Evaluate(s, target)})
	}
	return reports, nil
}
