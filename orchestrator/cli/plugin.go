package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/optsweep/optsweep/orchestrator/host"
	"github.com/optsweep/optsweep/orchestrator/kit"
	"github.com/optsweep/optsweep/orchestrator/plan"
	"github.com/optsweep/optsweep/results"
)

// scaffoldSpec is the spec in a plugin's folder.
const scaffoldSpec = "sweep.hcl"

func (a *app) pluginCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plugin",
		Short: "Write, test and debug algorithms and problems of your own",
		Example: `  optsweep plugin new algorithm my_method
  optsweep run my_method/sweep.hcl
  optsweep plugin test my_method`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(a.pluginNewCommand(), a.pluginTestCommand(), a.pluginBatchCommand(), a.pluginProtoCommand())
	return command
}

func (a *app) pluginNewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new algorithm|oracle NAME",
		Short: "Write a working Go plugin in the folder NAME, with its test and a sweep",
		Example: `  optsweep plugin new algorithm my_method
  optsweep plugin new oracle my_problem`,
		ValidArgs: kit.Kinds,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || !slices.Contains(kit.Kinds, args[0]) {
				return fmt.Errorf("new takes %s, and then a name", strings.Join(kit.Kinds, " or "))
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			dir := filepath.Clean(args[1])
			name := filepath.Base(dir)
			entries, err := a.entries(command.Context(), "")
			if err != nil {
				return err
			}
			if name == host.SelfName || slices.Contains(names(entries), name) {
				return fmt.Errorf("the name %q is taken, as `optsweep list` shows: choose another", name)
			}
			if err := a.builder.Kit.Scaffold(args[0], dir); err != nil {
				return err
			}
			fmt.Fprintf(a.out, "Wrote %s. It works as it is; edit %s to make it yours.\n\n", dir, filepath.Join(dir, args[0]+".go"))
			printTable(a.out, "  ", [][]string{
				{"optsweep run " + quoted(filepath.Join(dir, scaffoldSpec)), "# build it and race"},
				{"optsweep plugin test " + quoted(dir), "# check that it keeps the rules"},
			})
			return nil
		},
	}
}

func (a *app) pluginBatchCommand() *cobra.Command {
	var (
		i   invocation
		out string
	)
	command := &cobra.Command{
		Use:   "batch SPEC",
		Short: "Print one run of a Go plugin, to compute under a debugger",
		Long: `Batch prints, as JSON, a run that a plugin of the spec computes: one that failed in the
output folder, if there is any. Given that file, the plugin's own executable computes
the run in one process, with no optsweep around it.`,
		Example: `  optsweep plugin batch sweep.hcl > batch.json
  go run . batch.json
  dlv debug . -- batch.json`,
		Args:              one("the spec"),
		ValidArgsFunction: completeSpecs,
		RunE: func(command *cobra.Command, args []string) error {
			i.Spec = args[0]
			p, runs, err := a.planIn(command.Context(), i, out)
			if err != nil {
				return err
			}
			sound := func(key results.Key, seed int64) bool { return done(runs)(key, seed) || !ended(runs)(key, seed) }
			for _, leftOut := range []plan.Stored{sound, nothingStored} {
				for _, batch := range p.Batches(leftOut, plan.Resources{}) {
					if batch.Route.Linked && batch.Route.Runner != host.SelfName {
						first := batch.Select(func(run int) bool { return run == 0 })
						_, err := fmt.Fprintln(a.out, protojson.Format(first.Wire))
						return err
					}
				}
			}
			return fmt.Errorf("no run of %s is computed wholly in a plugin's process: `optsweep plan` shows the routes", i.Spec)
		},
	}
	i.addVarFlag(command)
	addOutFlag(command, &out)
	return command
}

func (a *app) pluginProtoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "proto",
		Short:   "Print the protocol, for a plugin in another language",
		Example: "  optsweep plugin proto > plugin.proto",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			text, err := a.builder.Kit.Protocol()
			if err == nil {
				_, err = a.out.Write(text)
			}
			return err
		},
	}
}
