package slurm

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/optsweep/optsweep/orchestrator/host"
)

func TestAFrozenScriptOutlivesItsFiles(t *testing.T) {
	project := t.TempDir()
	err := os.CopyFS(project, fstest.MapFS{
		"specs/oracle.sh": {Data: []byte("#!/bin/sh\n. ../lib/helper.sh\n"), Mode: 0o755},
		"lib/helper.sh":   {Data: []byte("printf frozen\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(project, "specs")
	script := filepath.Join(dir, "oracle.sh")
	var commands []host.Command
	for _, args := range [][]string{{"/bin/sh", "oracle.sh"}, {"/bin/sh", script}, {"./oracle.sh"}, {script}} {
		commands = append(commands, host.Command{Path: args[0], Args: args, Dir: dir, Files: []string{script, filepath.Join(project, "lib")}})
	}
	f := &Flight{dir: t.TempDir()}
	if err := errors.Join(f.freezeCommands(commands), os.RemoveAll(project)); err != nil {
		t.Fatal(err)
	}
	for i, command := range f.Commands {
		out, err := (&exec.Cmd{Path: command.Path, Args: command.Args, Dir: command.Dir}).CombinedOutput()
		if string(out) != "frozen" {
			t.Errorf("%q printed %q: %v", commands[i].Args, out, err)
		}
	}
}

func TestAScriptsFolderMayHoldTheOutput(t *testing.T) {
	project := t.TempDir()
	script, f := filepath.Join(project, "oracle.sh"), &Flight{dir: filepath.Join(project, "out", "sweep")}
	command := host.Command{Path: script, Args: []string{script}, Dir: project, Files: []string{script, project}}
	if err := errors.Join(os.WriteFile(script, nil, 0o777), f.freezeCommands([]host.Command{command})); err != nil {
		t.Fatalf("%.200v", err)
	}
	if _, err := os.Stat(filepath.Join(f.Commands[0].Dir, "out", "sweep", ".optsweep")); err == nil {
		t.Error("the copy holds a copy of itself")
	}
}
