package slurm

import (
	"math"

	"github.com/optsweep/optsweep/orchestrator/plan"
)

const (
	// minTaskSeconds is the least work that is worth a task's wait and start.
	minTaskSeconds = 30
	// usualTasks stays below the number of jobs that clusters commonly let one user queue.
	usualTasks = 256
	// headroom is how far estimates may be off before a task runs out of time.
	headroom = 3
)

// taskCount chooses the number of tasks for some seconds of work.
func (o *Options) taskCount(seconds float64, maxArray int) int {
	perCPU := seconds / float64(o.CPUs)
	tasks := max(min(perCPU/minTaskSeconds, usualTasks), float64(o.MaxTasks), 1)
	if o.Time > 0 {
		tasks = max(tasks, headroom*perCPU/o.Time.Seconds())
	}
	return int(min(math.Ceil(tasks), float64(maxArray)))
}

func totalCost(batches []*plan.Batch) (seconds float64) {
	for _, batch := range batches {
		seconds += batch.Cost
	}
	return seconds
}
