package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/pprof"
	"syscall"
	"time"

	"github.com/jetpinn/jetpinn/internal/phase"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

type runCommand struct {
	problemFlags

	Out  string  `placeholder:"DIR" help:"Folder for the results (default: results/NAME). An earlier run there is kept."`
	Seed *uint64 `placeholder:"N" help:"The same as --set train.seed=N."`
	threadsFlag
	Time *time.Duration `placeholder:"30s" help:"Budget for the whole command, such as 30s, 5m or 1h30m."`
	JSON bool           `help:"Print result.json alone on standard output."`
	profileFlags
}

func (*runCommand) Help() string {
	return `Examples:

	jetpinn run poisson
	jetpinn run flow.toml --time 5m --out flow-results
	jetpinn run kovasznay --seed 2 --set 'network.hidden=[24, 24]' --json`
}

func (c *runCommand) Validate() error {
	if c.Time != nil && *c.Time <= 0 {
		return fmt.Errorf("--time must be positive, not %v", *c.Time)
	}
	return c.checkThreads()
}

func (c *runCommand) Run(p *process) error {
	var overrides []string
	if c.Seed != nil {
		overrides = append(overrides, fmt.Sprintf("train.seed=%d", *c.Seed))
	}
	name, stated, err := c.load(overrides...)
	if err != nil {
		return err
	}
	if len(stated.Data)+len(stated.Tests) > 0 {
		debug.SetGCPercent(50) // Tables can be most of the heap, and cost little to collect, as they hold no pointers.
	}
	out := destination{explicit: c.Out, name: name}
	if err := out.check(); err != nil {
		return err
	}
	return c.profiled(p, func() error { return c.solveAndDeliver(p, stated, out) })
}

func (c *runCommand) solveAndDeliver(p *process, stated *problem.Problem, out destination) error {
	ctx, release := untilSignal()
	defer release()

	result, err := c.solve(ctx, p, stated)
	interrupted := err != nil && ctx.Err() != nil
	switch {
	case interrupted && result == nil:
		return interruption("interrupted before there was a model to save")
	case err != nil && !interrupted:
		return err
	}
	if err := c.deliver(p, out, result); err != nil {
		return err
	}
	if interrupted {
		return interruption("interrupted; the best model so far was saved")
	}
	return nil
}

// untilSignal returns a context that the first Ctrl-C or SIGTERM cancels. A second one kills the process.
func untilSignal() (context.Context, context.CancelFunc) {
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, release)
	return ctx, release
}

// interruption says how a signal left the command.
type interruption string

func (i interruption) Error() string { return string(i) }

func (c *runCommand) solve(ctx context.Context, p *process, stated *problem.Problem) (*solvers.Result, error) {
	progress := newProgress(p)
	defer progress.close()
	options := solvers.Options{DataDir: c.Data, Progress: progress.update, Threads: c.threads()}
	if c.Time != nil {
		options.Time = solvingTime(*c.Time, time.Since(p.started))
	}
	return solvers.Solve(ctx, stated, options)
}

// solvingTime is what is left of a budget once time is kept back to write the results.
// It is never zero, which would mean no budget.
func solvingTime(budget, spent time.Duration) time.Duration {
	reserve := min(budget/4, 300*time.Millisecond+budget/100, 3*time.Second)
	return max(budget-spent-reserve, time.Millisecond)
}

// deliver writes the run's files, and then its summary or its JSON.
func (c *runCommand) deliver(p *process, out destination, result *solvers.Result) error {
	pprof.SetGoroutineLabels(phase.Writing)
	dir, err := out.write(p, result)
	if err != nil {
		return err
	}
	if !c.JSON {
		_, err = p.stdout.Write(summary(result, dir))
		return err
	}
	for _, warning := range result.Warnings {
		p.note("warning: %s", warning)
	}
	p.note("results are in %s", dir)
	return writeJSON(p.stdout, result)
}
