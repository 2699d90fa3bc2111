package solvers

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/jetpinn/jetpinn/internal/phase"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/nn"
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
	// initial draws weights, and random draws training points from source.
	initial, random *rand.Rand
	source          *rand.PCG

	// These are the task's.
	start  *nn.Model
	share  float64
	room   int64
	doubts columns

	keeper      keeper
	interrupted bool
	shared      [2]float64 // scratch for a tick

	spots []columns // of each source, found once

	iterations int
	planned    int // stages, where the user has set them
	stages     []Stage
	history    history
	conflicts  conflicts
	terms      []float64 // scratch for a record
}

func (t *task) newRun(ctx context.Context) *run {
	train, streams := t.system.Train, uint64(streamsPerMember*t.member) //nolint:gosec // Members count from 0.
	source := rand.NewPCG(train.Seed, streams+streamTraining)
	return &run{
		ctx: ctx, whole: t.system, progress: t.Progress, pool: kernels.NewPool(t.Threads), ranks: t.Cluster,
		clock:   clock{start: t.began, real: t.Time > 0, budget: cmp.Or(max(t.Time.Seconds(), 0), t.share*cmp.Or(train.Effort, defaultEffort))},
		initial: newRandom(train.Seed, streams+streamWeights), random: rand.New(source), source: source,
		start: t.Start, share: t.share, room: t.Memory, doubts: t.doubts, keeper: keeper{store: t.store, name: t.name},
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
	if last.cycle != nil && !last.cycle.guessed && r.start == nil {
		result.Period = last.cycle.period(last.trial.weights[len(last.trial.weights)-1])
	}
	last.estimateUnknowns(result)
	if err := judge(result, fits); err != nil {
		return nil, err
	}
	if r.keeper.trouble != "" {
		result.Warnings = append(result.Warnings, r.keeper.trouble)
	}
	if err := result.score(); err != nil {
		return nil, err
	}
	result.Seconds = r.clock.wall()
	return result, nil
}
