package solvers

import (
	"context"
	"time"

	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// Options holds what belongs to one run and not to the problem. The zero value works.
type Options struct {
	// Threads is the number of workers. The default is the process's CPU limit.
	Threads int
	// Time is a budget that the run plans its schedule around. By default the run ends by counting
	// work instead, so that the same seed, instruction set and Threads give the same bits.
	Time time.Duration
	// DataDir is searched first, by base name, for every data file and download.
	DataDir string
	// Cluster, if set, is a group of processes that all call Solve with the same problem. They share out the points,
	// or else the members of an ensemble, and all get the result. After an error on one, the caller must end the others.
	Cluster cluster.Cluster
	// Progress, if set, is called on Solve's goroutine after each iteration. It should return quickly.
	Progress func(Progress)
}

// Solve trains a model for the problem and scores it.
//
// A mistake in the problem is a *problem.Error. If ctx is cancelled during training,
// Solve returns the best model so far together with the context's error.
func Solve(ctx context.Context, p *problem.Problem, options Options) (*Result, error) {
	start := time.Now()
	system, err := p.Compile(ctx, problem.Options{DataDir: options.DataDir})
	if err != nil {
		return nil, err
	}
	r := newRun(ctx, system, options, start)
	defer r.pool.Close()
	fits, end, err := r.follow()
	if err != nil {
		return nil, err
	}
	result, err := r.result(fits, end)
	if err != nil {
		return nil, err
	}
	result.Model.Domain, err = p.DomainText(system)
	if err == nil && end == interrupted {
		err = ctx.Err()
	}
	return result, err
}
