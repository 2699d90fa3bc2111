package solvers

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// task is a run that is still to be made: the only one, or one of those that an ensemble or a choice of filter takes.
type task struct {
	Options
	system *problem.System
	began  time.Time // which Time counts from
	store  *checkpoints
	name   string // of its journal

	// member picks its random weights and points.
	member int
	// share is its part of the problem's effort and iterations.
	share float64
	// doubts are points at which an ensemble disagrees. Some of the equations' points gather about them.
	doubts columns
}

func (t *task) solve(ctx context.Context) (outcome, error) {
	r := t.newRun(ctx)
	defer r.pool.Close()
	if err := r.openJournal(); err != nil {
		return outcome{}, err
	}
	fits, end, err := r.follow()
	if err != nil {
		return outcome{}, err
	}
	r.save(nil)
	out := outcome{facts: facts{Scales: map[string]float64{}}}
	for name, s := range fits[len(fits)-1].scales {
		out.Scales[name] = s.scale
	}
	if r.interrupted {
		if end = interrupted; r.keeper.failure != nil {
			out.Unsaved = r.keeper.failure.Error()
		}
	}
	out.Result, err = r.result(fits, end)
	return out, err
}

// sideBySide makes n runs, dealt out to ranks and cores, in that part of the time that is left. adapt changes a copy of t for each.
// A run that fails has no Result. If all do, that is an error, but the outcomes come with it.
func (t *task) sideBySide(ctx context.Context, n int, part float64, adapt func(i int, copied *task)) ([]outcome, error) {
	deadline := time.Now().Add(time.Duration(part * float64(t.Time-time.Since(t.began))))
	progress, failures := &pooledProgress{report: t.Progress}, make([]error, n)
	outcomes, err := cluster.Deal(ctx, t.Cluster, n, t.Threads, func(ctx context.Context, job cluster.Job) (outcome, error) {
		one := *t
		one.Cluster, one.Threads, one.began, one.Progress = cluster.Alone{}, job.Threads, time.Now(), progress.oneOf(job.Share)
		if one.Memory /= int64(job.Abreast); t.Time > 0 {
			one.Time = max(time.Until(deadline)/time.Duration(job.Turns), time.Millisecond)
		}
		adapt(job.Index, &one)
		if ctx.Err() != nil && job.Index >= t.Cluster.Size()*t.Threads && !t.store.has(one.name) {
			return outcome{facts: facts{Failure: notStarted}}, nil
		}
		out, err := one.solve(ctx)
		if err != nil && !errors.Is(err, ErrResume) {
			out, failures[job.Index], err = outcome{facts: facts{Failure: err.Error()}}, err, nil
		}
		return out, err
	})
	succeeded := false
	for _, out := range outcomes {
		if out.Result != nil {
			out.System, succeeded = t.system, true
		}
	}
	if err == nil && !succeeded {
		err = cmp.Or(cmp.Or(failures...), errors.New(outcomes[0].Failure))
	}
	return outcomes, err
}
