// Package cli is the optsweep command. Results go to stdout; logs, progress and errors go to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/optsweep/optsweep/internal/hclx"
	"github.com/optsweep/optsweep/orchestrator/build"
	"github.com/optsweep/optsweep/orchestrator/kit"
)

// Exit statuses, besides 0 and 128 plus the number of a signal.
const (
	exitFailure = 1
	exitUsage   = 2
	// exitCheck is the status when every run ended and a check is false.
	exitCheck = 3
)

// An exitError ends the command with a status of its own.
type exitError struct {
	status int
	error
}

func (e *exitError) Unwrap() error { return e.error }

func usageError(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

// app is what all commands share.
type app struct {
	out     io.Writer
	console *console
	log     zerolog.Logger
	builder build.Builder

	verbose   bool
	logFormat string
	// started is set once the command line has been accepted.
	started bool
	// resume tells an interrupted user how to go on.
	resume atomic.Pointer[string]
}

// Main runs the command line and returns the exit status. The source is what plugins are built against.
func Main(args []string, source fs.FS) int {
	a := &app{out: os.Stdout, console: newConsole(os.Stderr), builder: build.Builder{Kit: kit.New(source)}}
	defer a.builder.Close()
	ctx := a.untilSignal()
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case !a.started:
		err = usageError("%s\nSee `%s --help`.", strings.TrimSpace(err.Error()), command.CommandPath())
	}
	return a.fail(err)
}

// fail reports an error and returns its exit status.
func (a *app) fail(err error) int {
	switch _, located := errors.AsType[*hclx.Error](err); {
	case a.logFormat == "json" && a.started:
		a.log.Error().Msg(err.Error())
	case located:
		fmt.Fprintln(a.console, strings.TrimRight(err.Error(), "\n"))
	default:
		fmt.Fprintln(a.console, "optsweep:", err)
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.status
	}
	return exitFailure
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "optsweep",
		Short: "Race stochastic and distributed optimization methods",
		Long: `optsweep runs every graph × problem × algorithm × seed of an HCL spec, tunes each
method, and writes the results as Parquet tables.`,
		Example: `  optsweep init
  optsweep run quickstart.hcl
  optsweep list
  optsweep describe local_sgd`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if a.logFormat != "text" && a.logFormat != "json" {
				return fmt.Errorf("--log-format must be text or json, not %q", a.logFormat)
			}
			if err := command.ValidateFlagGroups(); err != nil {
				return err
			}
			a.log, a.started = a.console.logger(a.logFormat == "json", a.verbose), true
			return nil
		},
	}
	root.PersistentFlags().BoolVarP(&a.verbose, "verbose", "v", false, "log the details too")
	root.PersistentFlags().StringVar(&a.logFormat, "log-format", "text", "the `FORMAT` of the log on stderr: text or json")
	_ = root.RegisterFlagCompletionFunc("log-format", cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp))
	root.AddCommand(
		a.initCommand(),
		a.runCommand(),
		a.planCommand(),
		a.inspectCommand(),
		a.boundsCommand(),
		a.reportCommand(),
		a.statusCommand(),
		a.cancelCommand(),
		a.cleanCommand(),
		a.listCommand(),
		a.describeCommand(),
		a.referenceCommand(),
		a.pluginCommand(),
		a.fmtCommand(),
		a.versionCommand(),
	)
	root.AddCommand(a.jobCommands()...)
	addHelpAndCompletion(root)
	return root
}

// one accepts exactly one argument, which what describes.
func one(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one argument, %s, but got %d", command.Name(), what, len(args))
		}
		return nil
	}
}

var (
	completeSpecs   = cobra.FixedCompletions([]string{"hcl"}, cobra.ShellCompDirectiveFilterFileExt)
	completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)
