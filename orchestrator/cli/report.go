package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/optsweep/optsweep/results"
	"github.com/optsweep/optsweep/results/checks"
	"github.com/optsweep/optsweep/results/outdir"
	"github.com/optsweep/optsweep/results/report"
	"github.com/optsweep/optsweep/results/tables"
)

func (a *app) reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "report DIR",
		Short: "Judge the checks, and draw the report and the figures again",
		Long: `Report writes report.html and figures/ from the tables in a folder, with the plots and checks
of the spec that made them. It needs no spec, data or plugin. Of a sweep that has not
finished it shows the finished runs, marked as partial.

To change a plot, edit the spec and use run, which computes nothing again.`,
		Example:           "  optsweep report out/sweep",
		Args:              one("the output folder"),
		ValidArgsFunction: completeFolders,
		RunE:              func(command *cobra.Command, args []string) error { return a.report(command.Context(), args[0]) },
	}
}

func (a *app) report(ctx context.Context, dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return notAnOutputFolder(dir)
	}
	set, err := tables.Latest(ctx, dir)
	if err != nil {
		return err
	}
	defer set.Close()
	made, err := report.Write(dir, set)
	if err != nil {
		return err
	}
	checks.Print(a.out, made.Verdicts)
	if set.Partial() {
		fmt.Fprintf(a.out, "The sweep is partial, with %s missing: the report says so, and the figures are left as they were.\n", counted(set.Runs.Missing, "run"))
	}
	a.printFiles(dir, made)
	return faultsOf(made, set)
}

func (a *app) printFiles(dir string, made *report.Report) {
	for _, name := range made.Files {
		fmt.Fprintln(a.out, " ", filepath.Join(dir, name))
	}
}

// checkOutputs refuses, before any run, a wrong plot or check, and someone's file in the way of ours.
func (r *runner) checkOutputs(sweep *results.Sweep) error {
	files, err := report.Validate(sweep)
	if err == nil {
		err = tables.Check(r.dir, sweep)
	}
	if err != nil || r.noReport {
		return err
	}
	return outdir.Check(r.dir, files...)
}

func (r *runner) makeReport(set *tables.Set) (*report.Report, error) {
	if r.noReport {
		return report.Judge(set)
	}
	return report.Write(r.dir, set)
}

// faultsOf returns an error for the plots that could not be drawn, or else for the checks that failed.
// A partial sweep may yet fill an empty plot.
func faultsOf(made *report.Report, set *tables.Set) error {
	switch failed := made.Failed(); {
	case len(made.Undrawn) > 0 && !set.Partial():
		return errors.Join(made.Undrawn...)
	case failed > 0:
		return &exitError{exitCheck, fmt.Errorf("%d of %s failed", failed, counted(len(made.Verdicts), "check"))}
	}
	return nil
}
