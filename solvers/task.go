package solvers

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/jetpinn/jetpinn/nn"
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
	// room is the bytes of memory that it may take.
	room int64
	// doubts are points at which an ensemble disagrees. Some of the equations' points gather about them.
	doubts columns
}

// outcome is how a run ended.
type outcome struct {
	// Result is nil if training failed.
	*Result
	facts
}

type facts struct {
	Failure string
	// Scales are the sizes that the run took the fields to have.
	Scales map[string]float64
	// Unsaved is why the checkpoint of an interrupted run is missing.
	Unsaved string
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

// interruption returns the error for a run that was interrupted, and otherwise nil.
func (o outcome) interruption(ctx context.Context) error {
	switch {
	case o.Result == nil || o.Stop != string(interrupted):
		return nil
	case o.Unsaved != "":
		return errors.New("interrupted, but the checkpoint was not saved: " + o.Unsaved)
	}
	return cmp.Or(ctx.Err(), context.Canceled) // It may have been another rank's context.
}

// sideBySide makes n runs, dealt out to ranks and cores, in that part of the time that is left. adapt changes a copy of t for each.
// A run that fails has no Result. If all do, that is an error.
func (t *task) sideBySide(ctx context.Context, n int, part float64, adapt func(i int, copied *task)) ([]outcome, error) {
	deadline := time.Now().Add(time.Duration(part * float64(t.Time-time.Since(t.began))))
	progress, failures := newPooledProgress(t, n), make([]error, n)
	outcomes, err := cluster.Deal(ctx, t.Cluster, n, t.Threads, func(ctx context.Context, job cluster.Job) (outcome, error) {
		one := *t
		one.Cluster, one.Threads, one.began, one.Progress = cluster.Alone{}, job.Threads, time.Now(), progress.of()
		if one.room /= int64(min(n, t.Threads)); t.Time > 0 {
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

const notStarted = "the run was interrupted before it started"

// anyInterrupted reports whether any of the runs was interrupted, and whether its checkpoint is missing.
func anyInterrupted(outcomes []outcome) (was bool, unsaved string) {
	for _, out := range outcomes {
		was, unsaved = was || out.Failure == notStarted || out.Result != nil && out.Stop == string(interrupted), cmp.Or(unsaved, out.Unsaved)
	}
	return was, unsaved
}

// pooledProgress reports the runs of one rank as if they were one.
type pooledProgress struct {
	report func(Progress)
	runs   int
	mutex  sync.Mutex
	total  Progress
}

func newPooledProgress(t *task, n int) *pooledProgress {
	return &pooledProgress{report: t.Progress, runs: (n - t.Cluster.Rank() + t.Cluster.Size() - 1) / t.Cluster.Size()}
}

func (p *pooledProgress) of() func(Progress) {
	if p.report == nil {
		return nil
	}
	var last Progress
	return func(next Progress) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.total = Progress{next.Optimizer, p.total.Iteration + next.Iteration - last.Iteration, p.total.Done + (next.Done-last.Done)/float64(p.runs), next.Loss, next.Validation}
		last = next
		p.report(p.total)
	}
}

// parcel is an outcome on its way to another rank. A Result's System cannot travel, and every rank has it.
type parcel struct {
	Facts    facts
	Result   []byte // as JSON, which leaves out the rest
	Model    *nn.Model
	History  []Record
	Conflict *Conflict
}

func (o outcome) GobEncode() (_ []byte, err error) {
	p := parcel{Facts: o.facts}
	if o.Result != nil {
		p.Model, p.History, p.Conflict = o.Model, o.History, o.Conflict
		p.Result, err = json.Marshal(o.Result)
	}
	var encoded bytes.Buffer
	err = cmp.Or(err, gob.NewEncoder(&encoded).Encode(p))
	return encoded.Bytes(), err
}

func (o *outcome) GobDecode(encoded []byte) error {
	var p parcel
	err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&p)
	if o.facts = p.Facts; err != nil || p.Result == nil {
		return err
	}
	o.Result = &Result{Model: p.Model, History: p.History, Conflict: p.Conflict}
	return json.Unmarshal(p.Result, o.Result)
}
