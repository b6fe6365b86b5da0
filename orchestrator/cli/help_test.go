package cli

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// walk visits the commands that users see.
func walk(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, child := range command.Commands() {
		if !child.Hidden {
			walk(child, visit)
		}
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	afterArguments := regexp.MustCompile(` [>|#].*`)
	walk(new(app).rootCommand(), func(command *cobra.Command) {
		if command.Short == "" || !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("%s needs a summary, and an example of its own", command.CommandPath())
		}
		for line := range strings.Lines(command.Example) {
			words := strings.Fields(afterArguments.ReplaceAllString(line, ""))
			if len(words) == 0 || words[0] != "optsweep" {
				continue
			}
			shown, args, err := new(app).rootCommand().Find(words[1:])
			if shown.InitDefaultHelpFlag(); err == nil {
				err = shown.ParseFlags(args)
			}
			if err == nil {
				err = shown.ValidateArgs(shown.Flags().Args())
			}
			if err != nil {
				t.Errorf("the example %q: %v", line, err)
			}
		}
	})
}

// The flags' help is aligned by bytes, so a Greek letter in its left column would shift the line.
func TestFlagsAreAligned(t *testing.T) {
	walk(new(app).rootCommand(), func(command *cobra.Command) {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if value, _ := pflag.UnquoteUsage(flag); len(value) != utf8.RuneCountInString(value) {
				t.Errorf("%s --%s names its value %s, which is not ASCII", command.CommandPath(), flag.Name, value)
			}
		})
	})
}

func TestEveryArgumentCompletes(t *testing.T) {
	walk(new(app).rootCommand(), func(command *cobra.Command) {
		if strings.Contains(command.Use, " ") && command.ValidArgsFunction == nil && command.ValidArgs == nil {
			t.Errorf("%s does not complete its arguments", command.CommandPath())
		}
	})
}

func TestDocsAreFilledByParagraph(t *testing.T) {
	var got strings.Builder
	words := strings.Repeat("word ", 19) + "word"
	printDoc(&got, "", words+" over\nand on.\n\n\tx = 1\n\ty = 2\n\nThe\nend.\n")
	if want := words + "\nover and on.\n\n\tx = 1\n\ty = 2\n\nThe end.\n"; got.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &got, want)
	}
}
