package pinnlib

import (
	"cmp"
	"math"
	"time"
)

// defaultTime bounds a solve that has no limit on its steps or its work.
const defaultTime = 2 * time.Minute

func (r *run) stepLimit() int {
	if r.problem.firstOrder() {
		return r.problem.Training.withAdamDefaults().Steps
	}
	return r.problem.Training.Steps
}

func (r *run) timeLimit() time.Duration {
	if r.stepLimit() > 0 || r.problem.Training.Method == Auto && r.trainsNetwork() {
		return r.Time
	}
	return cmp.Or(r.Time, defaultTime)
}

// hasMoreToDo reports whether a run is unfinished, or is asked for more than it ended under.
func (r *run) hasMoreToDo() bool {
	return !r.Finished || exceeds(r.stepLimit(), r.StepLimit) || exceeds(r.timeLimit().Seconds(), r.TimeLimit) ||
		r.Patches != nil && r.problem.Training.Tolerance != r.Tolerance
}

// exceeds compares two limits, of which zero is none.
func exceeds[T int | float64](limit, before T) bool {
	return before != 0 && (limit == 0 || limit > before)
}

// end is when all solving must stop for the verdict to be given, and the run saved, in time.
func (r *run) end() time.Time {
	return r.before(func(limit time.Duration) time.Duration { return min(limit/6, time.Second/4+limit/100) })
}

// deadline is when training must stop. A network leaves time to be measured.
func (r *run) deadline() time.Time {
	if !r.problem.firstOrder() && !r.trainsNetwork() {
		return r.end()
	}
	return r.before(func(limit time.Duration) time.Duration { return min(limit/3, 2*time.Second+limit/25) })
}

func (r *run) before(reserve func(limit time.Duration) time.Duration) time.Time {
	limit := r.timeLimit()
	if limit == 0 {
		return r.started.Add(math.MaxInt64 / 2)
	}
	return r.started.Add(limit - reserve(limit))
}

func (r *run) elapsed() float64 { return time.Since(r.started).Seconds() }

// A checkpoint is written every checkpointPeriod, or less often if it would take over 1/checkpointShare of the time.
const checkpointPeriod, checkpointShare = 4 * time.Second, 50

func (r *run) checkpointDue() bool { return r.Dir != "" && !time.Now().Before(r.nextSave) }

func (r *run) checkpoint() error {
	if !r.checkpointDue() || r.Result.Model == nil {
		return nil
	}
	return r.save()
}
