package solvers

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"github.com/jetpinn/jetpinn/internal/phase"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// run is what all the fits and stages of one problem share.
type run struct {
	ctx      context.Context
	whole    *problem.System
	progress func(Progress)
	pool     *kernels.Pool
	ranks    cluster.Cluster
	clock    clock
	// initial draws weights, and random draws training points.
	initial, random *rand.Rand

	spots []columns // of each source, found once

	iterations int
	stages     []Stage
	history    history
	conflicts  conflicts
	terms      []float64 // scratch for a record
}

func newRun(ctx context.Context, system *problem.System, options Options, start time.Time) *run {
	train := system.Train
	return &run{
		ctx: ctx, whole: system, progress: options.Progress, pool: kernels.NewPool(options.Threads),
		ranks:   cmp.Or[cluster.Cluster](options.Cluster, cluster.Alone{}),
		clock:   clock{start: start, real: options.Time > 0, budget: cmp.Or(max(options.Time.Seconds(), 0), train.Effort, defaultEffort)},
		initial: newRandom(train.Seed, streamWeights), random: newRandom(train.Seed, streamTraining),
	}
}

// record notes an iteration, given each relation's mean square on the training points.
func (f *fit) record(optimizer string, meanSquares []float64, done float64) {
	f.iterations++
	f.terms = f.terms[:0]
	var equations, data, total float64
	for i, relation := range f.relations {
		term := relation.weight * meanSquares[i]
		f.terms, total = append(f.terms, term), total+term
		switch relation.kind {
		case Equation:
			equations += term
		case Data:
			data += term
		case Condition:
		}
	}
	if f.hasConflict() {
		f.conflicts.add(equations, data, total)
	}
	f.history.add(Record{f.iterations, f.clock.wall(), total, f.terms, f.latest})
	if f.progress != nil {
		f.progress(Progress{optimizer, f.iterations, min(1, done), total, f.best.loss})
	}
}

func (r *run) hasConflict() bool { return len(r.whole.Equations) > 0 && len(r.whole.Data) > 0 }

func (r *run) result(fits []*fit, end ending) (*Result, error) {
	r.pool.Label(phase.Scoring)
	last := fits[len(fits)-1]
	result := &Result{
		Stop: string(end), Iterations: r.iterations, Warnings: append([]string{}, r.whole.Warnings...), Data: last.uses, Stages: r.stages,
		Networks: last.trial.describe(), Windows: len(fits), Seed: r.whole.Train.Seed, Threads: r.pool.Workers(), ISA: kernels.Active().String(),
		Model: newModel(r.whole, fits...), System: r.whole, History: r.history.all(),
	}
	for _, f := range fits {
		result.Loss, result.Weights = result.Loss+f.best.loss/float64(len(fits)), result.Weights+len(f.trial.weights)
	}
	if r.hasConflict() {
		result.Conflict = r.conflicts.summary()
	}
	if last.cycle != nil && !last.cycle.guessed {
		result.Period = last.cycle.period(last.trial.weights[len(last.trial.weights)-1])
	}
	last.estimateUnknowns(result)
	if err := judge(result, fits); err != nil {
		return nil, err
	}
	if err := result.score(); err != nil {
		return nil, err
	}
	result.Seconds = r.clock.wall()
	return result, nil
}
