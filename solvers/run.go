package solvers

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// run is the state that a problem's stages share.
type run struct {
	ctx      context.Context
	system   *problem.System
	progress func(Progress)
	pool     *kernels.Pool
	clock    clock
	random   *rand.Rand

	sources   []*source
	relations []*relation // of all sources, in order
	scales    map[string]fieldScale
	cycle     *cycle // nil unless a network asks for one
	uses      []DataUse
	tolerance float64

	trial *trial
	// best is the trial's weights with the least validation loss, and latest the last validation loss.
	best struct {
		loss                 float64
		weights, meanSquares []float64
	}
	latest float64

	iterations int
	stages     []Stage
	history    history
	conflicts  conflicts
	terms      []float64 // scratch for a record
}

func newRun(ctx context.Context, system *problem.System, options Options, start time.Time) (*run, error) {
	train := system.Train
	r := &run{ctx: ctx, system: system, progress: options.Progress, random: newRandom(train.Seed, streamTraining)}
	r.clock = clock{start: start, real: options.Time > 0, budget: cmp.Or(max(options.Time.Seconds(), 0), train.Effort, 8)}
	r.tolerance = cmp.Or(train.Tolerance, knob("tol", 1e-7))
	held := 0.0
	if train.Validation != nil {
		held = *train.Validation
	}
	var err error
	if r.sources, r.uses, err = gatherSources(system, held); err != nil {
		return nil, err
	}
	if train.Scaling != "none" {
		r.scales = scaleProblem(system, r.sources)
	}
	for _, s := range r.sources {
		r.relations = append(r.relations, s.relations...)
		for _, relation := range s.relations {
			if s.kind == Condition && r.scales != nil {
				relation.weight *= knob("bw", 100)
			}
			if s.kind == Equation && r.scales != nil {
				relation.weight *= knob("ew", 1)
			}
		}
	}
	r.cycle = findCycle(system, r.sources)
	r.pool = kernels.NewPool(options.Threads)
	return r, nil
}

// record notes an iteration, given each relation's mean square on the training points.
func (r *run) record(optimizer string, meanSquares []float64, done float64) {
	r.iterations++
	r.terms = r.terms[:0]
	var equations, data, total float64
	for _, s := range r.sources {
		for _, relation := range s.relations {
			term := relation.weight * meanSquares[len(r.terms)]
			r.terms, total = append(r.terms, term), total+term
			if s.kind == Equation {
				equations += term
			} else if s.kind == Data {
				data += term
			}
		}
	}
	if r.hasConflict() {
		r.conflicts.add(equations, data, total)
	}
	r.history.add(Record{r.iterations, r.clock.wall(), total, r.terms, r.latest})
	if r.progress != nil {
		r.progress(Progress{optimizer, r.iterations, min(1, done), total, r.best.loss})
	}
}

func (r *run) hasConflict() bool { return len(r.system.Equations) > 0 && len(r.system.Data) > 0 }

func (r *run) result(end ending) (*Result, error) {
	result := &Result{
		Stop: string(end), Iterations: r.iterations, Loss: r.best.loss, Warnings: append([]string{}, r.system.Warnings...),
		Unknowns: map[string]Estimate{}, Data: r.uses, Stages: r.stages,
		Networks: r.trial.describe(), Weights: len(r.trial.weights), Seed: r.system.Train.Seed, Threads: r.pool.Workers(), ISA: kernels.Active().String(),
		Model: r.trial.model(r.system), System: r.system, History: r.history.all(),
	}
	for _, s := range r.sources {
		for _, relation := range s.relations {
			size := relation.scale * math.Sqrt(r.best.meanSquares[len(result.Terms)])
			result.Terms = append(result.Terms, Term{relation.name, s.kind, relation.text, s.place, size, relation.scale, relation.weight})
		}
	}
	if r.hasConflict() {
		result.Conflict = r.conflicts.summary()
	}
	for _, name := range result.Model.Unknowns {
		value, _ := result.Model.Unknown(name)
		result.Unknowns[name] = Estimate{Value: value}
	}
	if r.cycle != nil {
		result.Period = r.cycle.period(r.trial.weights[len(r.trial.weights)-1])
	}
	var err error
	if result.Errors, err = score(r.system, result.Model); err != nil {
		return nil, err
	}
	for _, text := range slices.Sorted(maps.Keys(result.Errors)) {
		result.MSE = min(result.MSE+math.Pow(result.Errors[text].RMS, 2)/float64(len(result.Errors)), math.MaxFloat64)
	}
	result.Seconds = r.clock.wall()
	return result, nil
}
