package slurm

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/optsweep/optsweep/internal/wire"
	"github.com/optsweep/optsweep/orchestrator/host"
	"github.com/optsweep/optsweep/orchestrator/plan"
	"github.com/optsweep/optsweep/results/outdir"
)

// freezeCommands copies each plugin's executable and files into the flight, and notes how to start the copies.
func (f *Flight) freezeCommands(commands []host.Command) error {
	for i, command := range commands {
		folder := f.path("plugins", strconv.Itoa(i))
		if command.Image != "" && !command.Script {
			executable := filepath.Join(folder, filepath.Base(command.Args[0]))
			if err := copyPath(command.Path, executable); err != nil {
				return err
			}
			command.Path = executable
		}
		if len(command.Files) > 0 {
			if err := freezeScript(&command, filepath.Join(folder, "root")); err != nil {
				return err
			}
		}
		f.Commands = append(f.Commands, command)
	}
	return nil
}

// freezeScript copies a script's files to their absolute paths below root, so that they lie around
// its folder as before.
func freezeScript(command *host.Command, root string) error {
	for _, file := range command.Files {
		if err := copyPath(file, filepath.Join(root, file)); err != nil {
			return err
		}
	}
	// What is not copied, such as a virtual environment's Python, stays where it is.
	moved := func(path string) string {
		if _, err := os.Stat(filepath.Join(root, path)); err == nil && filepath.IsAbs(path) {
			return filepath.Join(root, path)
		}
		return path
	}
	if !filepath.IsAbs(command.Path) {
		command.Path = filepath.Join(command.Dir, command.Path)
	}
	command.Path, command.Args = moved(command.Path), slices.Clone(command.Args)
	for i, arg := range command.Args {
		command.Args[i] = moved(arg)
	}
	command.Args[0], command.Dir = command.Path, filepath.Join(root, command.Dir)
	return os.MkdirAll(command.Dir, 0o700)
}

// freezeProblems copies what the batches' problems have in the cache, and points the batches at the copy.
func (f *Flight) freezeProblems(problems []*plan.Problem, batches []*plan.Batch) error {
	frozen := map[*wire.Problem]*wire.Problem{}
	for _, batch := range batches {
		original := batch.Wire.Problem
		if frozen[original] == nil {
			frozen[original] = proto.CloneOf(original)
			frozen[original].Cache = f.path("cache")
		}
		batch.Wire.Problem = frozen[original]
	}
	for _, problem := range problems {
		if frozen[problem.Wire] == nil {
			continue
		}
		for _, path := range problem.Prepared.CacheFiles {
			name, err := filepath.Rel(problem.Wire.Cache, path)
			if err != nil || !filepath.IsLocal(name) {
				return fmt.Errorf("problem %q names %s, which is not in the cache", problem.Block, path)
			}
			if err := copyPath(path, f.path("cache", name)); err != nil {
				return err
			}
		}
	}
	return os.MkdirAll(f.path("cache"), 0o700)
}

// copyPath copies a file or a folder, through links, for the user's eyes only. It skips files that are already there.
func copyPath(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		names, err := source.Readdirnames(0)
		for _, name := range names {
			if name != outdir.Hidden("") { // the copy itself may lie in there
				err = cmp.Or(err, copyPath(filepath.Join(from, name), filepath.Join(to, name)))
			}
		}
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()&0o700)
	if os.IsExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Close())
}
