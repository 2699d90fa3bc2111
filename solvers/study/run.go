package study

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/cluster"
)

// Progress tells of a finished run.
type Progress struct {
	// Number is the run's place in the plan, from 1 to Plan.Len.
	Number int
	// Cell is its cell in words.
	Cell string
	Run  Run
	// Reused is set if it had finished earlier.
	Reused bool
}

// Run trains the runs that dir does not hold yet, keeps each there as it finishes, and returns the results of them all.
// Only one study may use a folder at a time.
//
// A run that fails is a row that says so. If ctx is cancelled, the runs under way are dropped and its error is returned.
func (p *Plan) Run(ctx context.Context, dir string) (*Results, error) {
	var telling sync.Mutex
	// Finished runs are dealt too, so that the threads of the others do not depend on how many are left.
	runs, err := cluster.Deal(ctx, p.options.Cluster, len(p.jobs), p.options.Threads, func(ctx context.Context, dealt cluster.Job) (finished, error) {
		j := p.jobs[dealt.Index]
		f, reused, err := p.obtain(ctx, j, dealt, filepath.Join(dir, filepath.FromSlash(j.folder())))
		if err != nil && ctx.Err() != nil { // A rank that has finished its share is waiting for the results.
			return finished{}, nil
		}
		if err != nil || p.options.Progress == nil {
			return f, err
		}
		r, err := f.unpack()
		if err != nil {
			return f, err
		}
		telling.Lock()
		defer telling.Unlock()
		p.options.Progress(Progress{dealt.Index + 1, p.cells[j.cell].Describe(p.study.factorNames()), p.row(j.cell, j.seed, r), reused})
		return f, nil
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(runs, func(f finished) bool { return f.Record == nil }) {
		return nil, cmp.Or(ctx.Err(), context.Canceled) // It may have been another rank's context.
	}
	return p.tabulate(ctx, runs)
}

func (p *Plan) obtain(ctx context.Context, j job, dealt cluster.Job, dir string) (f finished, reused bool, err error) {
	if err := ctx.Err(); err != nil {
		return f, false, err
	}
	if f, reused, err = j.find(dir); reused || err != nil {
		return f, reused, err
	}
	stated := p.cells[j.cell].seeded(j.seed)
	r := record{identity: j.identity, Threads: dealt.Threads}
	r.Result, err = solvers.Solve(ctx, stated, solvers.Options{
		Threads: dealt.Threads, Memory: solvers.AvailableMemory() / int64(dealt.Abreast), Time: p.study.Time, DataDir: p.options.DataDir,
	})
	switch {
	case ctx.Err() != nil:
		return f, false, ctx.Err()
	case err != nil:
		r.Result, r.Failure = nil, err.Error()
	case r.Result.Diverged(): // The weights left from before that are no result to compare.
		r.Result, r.Failure = nil, r.Result.Stop
	default:
		if changes := stated.Fingerprint(r.Result.System).Changes(j.Fingerprint); changes != "" {
			return f, false, p.blame(j.cell, fmt.Errorf("the data changed while the study ran: %s", changes))
		}
	}
	if f, err = r.pack(); err != nil {
		return f, false, err
	}
	return f, false, f.save(dir)
}
