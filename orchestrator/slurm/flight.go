// Package slurm computes a sweep's missing runs as a job array over a shared file system.
//
// Only the store says what is done: Slurm's exit codes and accounting are never consulted. A sweep
// goes in rounds, each an array of what the rounds before it left.
package slurm

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/optsweep/optsweep/orchestrator/host"
	"github.com/optsweep/optsweep/orchestrator/plan"
	"github.com/optsweep/optsweep/results/outdir"
)

// The hidden commands of optsweep that jobs run, with the output folder as their argument.
const (
	TaskCommand   = "slurm-task"
	FollowCommand = "slurm-follow"
)

// jobScript is all the shell text that Slurm gets. The rest reaches it as arguments.
const jobScript = "#!/bin/sh\nexec \"$@\"\n"

// A Flight is a sweep that has been submitted and not yet collected. It is saved in the output
// folder with a copy of all that it needs.
type Flight struct {
	JobName string
	Options Options
	// Commands start the copies of the plugins. The first is optsweep itself.
	Commands []host.Command
	Timeout  time.Duration
	MaxArray int
	// Round counts submissions from 1, and Tasks is the size of the last.
	Round, Tasks int
	// Detached flights queue a job behind each round, to submit the next one.
	Detached bool

	dir string
	log zerolog.Logger
	// ownJob is the id of the flight's job that this process runs in, if any.
	ownJob string
}

// logDir returns the folder that holds the output of the last flight's jobs.
func logDir(dir string) string { return outdir.Hidden(dir, "slurm-logs") }

func (f *Flight) path(elem ...string) string {
	return outdir.Hidden(f.dir, append([]string{"slurm-1"}, elem...)...)
}

func (f *Flight) taskPath(round, task int) string {
	return f.path("tasks", fmt.Sprintf("%d-%d", round, task))
}

func newFlight(dir string, log zerolog.Logger) (*Flight, error) {
	dir, err := filepath.Abs(dir)
	return &Flight{dir: dir, log: log}, err
}

// Find returns the flight of an output folder, or nil if there is none.
func Find(dir string, log zerolog.Logger) (*Flight, error) {
	f, err := newFlight(dir, log)
	if err == nil {
		err = load(f.path("state"), f)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return f, err
}

// A Request is the work to submit.
type Request struct {
	Dir      string
	Plan     *plan.Plan
	Stored   plan.Stored
	Commands []host.Command
	Options  Options
	Detach   bool
	Log      zerolog.Logger
}

// Launch submits the missing runs, of which there must be some. The store must hold no earlier
// failure of theirs, and the folder no other flight.
func Launch(ctx context.Context, r Request) (*Flight, error) {
	f, err := newFlight(r.Dir, r.Log)
	if err != nil {
		return nil, err
	}
	if strings.Contains(f.dir, `\`) {
		return nil, fmt.Errorf("the path %s has a backslash, which Slurm cannot write to: choose another folder with --out", f.dir)
	}
	f.JobName, f.Options = "optsweep-"+strings.ToLower(rand.Text()[:12]), r.Options
	f.Timeout, f.Detached = r.Plan.Spec.Timeout, r.Detach
	if f.MaxArray, err = maxArraySize(ctx); err != nil {
		return nil, err
	}
	cpus := f.Options.CPUs
	tasks := f.Options.taskCount(totalCost(r.Plan.Batches(r.Stored, plan.Resources{Workers: cpus})), f.MaxArray)
	batches := r.Plan.Batches(r.Stored, plan.Resources{Workers: tasks * cpus})

	if err = outdir.Explain(r.Dir, f.freeze(r, batches)); err == nil {
		err = f.submit(ctx, batches, tasks)
	}
	if err != nil && ctx.Err() == nil { // an interrupted sbatch may have got through
		return nil, errors.Join(err, f.End(ctx))
	}
	return f, err
}

func (f *Flight) freeze(r Request, batches []*plan.Batch) error {
	for _, folder := range []string{f.path(), logDir(f.dir)} {
		if err := cmp.Or(os.RemoveAll(folder), os.MkdirAll(folder, 0o777)); err != nil {
			return err
		}
	}
	return cmp.Or(
		os.WriteFile(f.path("name"), []byte(f.JobName), 0o666),
		os.WriteFile(f.path("job.sh"), []byte(jobScript), 0o666),
		f.freezeCommands(r.Commands),
		f.freezeProblems(r.Plan.Problems, batches),
	)
}

// submit starts a new round, of at most so many tasks.
func (f *Flight) submit(ctx context.Context, batches []*plan.Batch, tasks int) error {
	f.Round, f.Tasks = f.Round+1, min(tasks, len(batches))
	for i, part := range plan.Deal(batches, f.Tasks) {
		if err := saveBatches(f.taskPath(f.Round, i), part); err != nil {
			return outdir.Explain(f.dir, err)
		}
	}
	if err := save(f.path("state"), f); err != nil {
		return outdir.Explain(f.dir, err)
	}
	array := fmt.Sprintf("--array=0-%d", f.Tasks-1)
	if f.Options.MaxTasks > 0 {
		array += fmt.Sprint("%", f.Options.MaxTasks)
	}
	job, err := f.sbatch(ctx, f.Options.CPUs, array, "%a", TaskCommand)
	if err != nil {
		return err
	}
	f.log.Info().Str("job", job).Int("tasks", f.Tasks).Int("round", f.Round).Msg("submitted to Slurm")
	if f.Detached {
		// A singleton waits for all earlier jobs of its name.
		if _, err := f.sbatch(ctx, 1, "--dependency=singleton", "follow", FollowCommand); err != nil {
			f.log.Warn().Err(err).Msg("lost work will be submitted again only by the next `optsweep run`")
		}
	}
	queue, _ := f.Queue(ctx) // whoever follows the flight asks again
	return queue.refusal()
}

func (f *Flight) sbatch(ctx context.Context, cpus int, option, logName, command string) (job string, err error) {
	logs := strings.ReplaceAll(logDir(f.dir), "%", "%%")
	out, err := call(ctx, "sbatch", append(f.Options.arguments(cpus),
		option, "--parsable", "--job-name="+f.JobName, "--chdir="+f.dir,
		"--open-mode=append", fmt.Sprintf("--output=%s/%d-%s.log", logs, f.Round, logName),
		f.path("job.sh"), f.Commands[0].Path, command, f.dir)...)
	job, _, _ = strings.Cut(strings.TrimSpace(out), ";")
	return job, err
}

// End cancels what is left of the flight and removes its copies. Its finished runs stay in the store.
func (f *Flight) End(ctx context.Context) error {
	// A job that was just about to submit the next round may still do so.
	for range 60 {
		queue, err := f.Queue(ctx)
		if err != nil {
			return err
		}
		if queue.Empty() {
			break
		}
		if _, err := call(ctx, "scancel", "--name="+f.JobName); err != nil {
			return err
		}
		if err := sleep(ctx, 250*time.Millisecond); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(f.path("state")); err != nil {
		return outdir.Explain(f.dir, err)
	}
	_ = os.RemoveAll(f.path()) // a network disk keeps files that are still open; the next flight tries again
	return nil
}

// Cancel ends the flight of an output folder, also one whose state is damaged, and reports whether there was one.
func Cancel(ctx context.Context, dir string, log zerolog.Logger) (bool, error) {
	f, err := newFlight(dir, log)
	if err != nil {
		return false, err
	}
	name, err := os.ReadFile(f.path("name"))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if f.JobName = string(name); !jobName.MatchString(f.JobName) {
		return false, fmt.Errorf("%s is damaged: cancel the job with scancel, and remove %s", f.path("name"), f.path())
	}
	// Without the state, nobody who follows the flight submits it again.
	if err := os.RemoveAll(f.path("state")); err != nil {
		return false, outdir.Explain(dir, err)
	}
	return true, f.End(ctx)
}

var jobName = regexp.MustCompile(`^optsweep-[a-z2-7]{12}$`)

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
