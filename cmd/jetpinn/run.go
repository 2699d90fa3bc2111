package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/pprof"
	"syscall"
	"time"

	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const maxThreads = 1024

type runCommand struct {
	problemFlags

	Out        string         `placeholder:"DIR" help:"Folder for the results (default: results/NAME). An earlier run there is kept."`
	Seed       *uint64        `placeholder:"N" help:"The same as --set train.seed=N."`
	Threads    *int           `placeholder:"N" help:"Number of workers (default: every CPU that the process may use)."`
	Time       *time.Duration `placeholder:"30s" help:"Budget for the whole command, such as 30s, 5m or 1h30m."`
	CPUProfile string         `name:"cpuprofile" placeholder:"FILE" help:"Write a CPU profile, for go tool pprof."`
	JSON       bool           `help:"Print result.json alone on standard output."`
}

func (*runCommand) Help() string {
	return `Examples:

	jetpinn run poisson
	jetpinn run flow.toml --time 5m --out flow-results
	jetpinn run kovasznay --seed 2 --set 'network.hidden=[24, 24]' --json`
}

func (c *runCommand) Validate() error {
	if c.Threads != nil && (*c.Threads < 1 || *c.Threads > maxThreads) {
		return fmt.Errorf("--threads must be from 1 to %d, not %d", maxThreads, *c.Threads)
	}
	if c.Time != nil && *c.Time <= 0 {
		return fmt.Errorf("--time must be positive, not %v", *c.Time)
	}
	return nil
}

func (c *runCommand) Run(p *process) (err error) {
	var overrides []string
	if c.Seed != nil {
		overrides = append(overrides, fmt.Sprintf("train.seed=%d", *c.Seed))
	}
	name, stated, err := c.load(overrides...)
	if err != nil {
		return err
	}
	out := destination{explicit: c.Out, name: name}
	if err := out.check(); err != nil {
		return err
	}
	if c.CPUProfile != "" {
		finish, profileErr := startProfile(c.CPUProfile)
		if profileErr != nil {
			return fmt.Errorf("--cpuprofile: %w", profileErr)
		}
		defer func() { err = errors.Join(err, finish(exitStatus(err) != exitBadInput)) }()
	}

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
	options := solvers.Options{DataDir: c.Data, Progress: progress.update}
	if c.Threads != nil {
		options.Threads = *c.Threads
	}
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

// startProfile keeps the profile in memory until finish, so that it may go in the results' folder, which does not exist yet.
func startProfile(path string) (finish func(keep bool) error, err error) {
	if err := checkWritable(filepath.Dir(path)); err != nil {
		return nil, err
	}
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		return nil, err
	}
	return func(keep bool) error {
		pprof.StopCPUProfile()
		if !keep {
			return nil
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		return os.WriteFile(path, profile.Bytes(), 0o666)
	}, nil
}
