package cli

import "github.com/spf13/cobra"

// addHelpAndCompletion adds cobra's own commands, with examples and usage errors like the others'.
func addHelpAndCompletion(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	// Where a command or an option names no completion, it takes no file.
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "  optsweep help run"
			command.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			command.Example = "  optsweep completion bash > optsweep.bash\n  optsweep completion zsh --help"
			// Cobra checks the arguments only of a command that runs.
			command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
			for _, shell := range command.Commands() {
				shell.Example = "  " + shell.CommandPath() + " > optsweep." + shell.Name()
			}
		}
	}
}
