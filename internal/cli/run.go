package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/pprof"
	"time"

	"github.com/jetpinn/jetpinn/internal/phase"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

type runCommand struct {
	problemFlags

	Out  string  `placeholder:"DIR" help:"Folder for the results (default: results/NAME). An earlier run there is kept."`
	Seed *uint64 `placeholder:"N" help:"The same as --set train.seed=N."`
	threadsFlag
	Time *time.Duration `placeholder:"30s" help:"Budget for the whole command, such as 30s, 5m or 1h30m."`
	JSON bool           `help:"Print result.json alone on standard output."`

	Resume          bool          `help:"Go on from the checkpoint in the results' folder, if it has one."`
	CheckpointEvery time.Duration `placeholder:"30s" help:"Time between checkpoints (default: 30s)."`
	Start           string        `placeholder:"MODEL" help:"Train on from this model's weights, in place of random ones."`
	profileFlags
}

func (*runCommand) Help() string {
	return `Examples:

	jetpinn run poisson
	jetpinn run flow.toml --time 5m --out flow-results
	jetpinn run flow.toml --time 5m --out flow-results --resume
	jetpinn run flow.toml --set constants.nu=0.005 --start flow-results/model.safetensors
	jetpinn run kovasznay --seed 2 --set 'network.hidden=[24, 24]' --json`
}

func (c *runCommand) Validate() error {
	if c.CheckpointEvery < 0 {
		return fmt.Errorf("--checkpoint-every must be positive, not %v", c.CheckpointEvery)
	}
	return cmp.Or(checkTime(c.Time), c.checkThreads())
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
	options := solvers.Options{DataDir: c.Data, Threads: c.threads(), Cluster: p.cluster, CheckpointEvery: c.CheckpointEvery}
	var dir string
	if p.cluster.Rank() == 0 {
		var unlock func()
		if dir, unlock, err = claimFolder(p, c.Out, name, c.Resume); err != nil {
			return err
		}
		defer unlock()
		options.Ready = func() error { return c.prepare(p, dir, options.Start) }
	}
	if err := cluster.Share(p.cluster, &dir, 0); err != nil {
		return err
	}
	options.Checkpoints = filepath.Join(dir, checkpointFolder)
	if options.Start, err = c.loadStart(dir); err != nil {
		return inputErrorf("--start: %w", err)
	}
	return c.profiled(p, func() error { return c.solveAndDeliver(p, stated, options, dir) })
}

// startsInPlace reports whether --start is the model in dir, which the run will replace. The checkpoint then keeps a copy.
func (c *runCommand) startsInPlace(dir string) bool {
	start, err := os.Stat(c.Start)
	own, missing := os.Stat(filepath.Join(dir, modelFile))
	return err == nil && missing == nil && os.SameFile(start, own)
}

func (c *runCommand) loadStart(dir string) (*nn.Model, error) {
	if c.Start == "" {
		return nil, nil
	}
	if c.Resume && hasCheckpoint(dir) && c.startsInPlace(dir) {
		if model, err := nn.Load(filepath.Join(dir, checkpointFolder, startFile)); !errors.Is(err, os.ErrNotExist) {
			return model, err
		}
	}
	return nn.Load(c.Start)
}

// prepare sets an earlier run's checkpoint aside, unless this run goes on from it. Results stay until there are new ones.
func (c *runCommand) prepare(p *process, dir string, start *nn.Model) (err error) {
	checkpoints := filepath.Join(dir, checkpointFolder)
	switch found := hasCheckpoint(dir); {
	case found && c.Resume:
		p.note("resuming from %s; a finished run is not trained further, as --start would", checkpoints)
		return nil
	case found:
		err = setAside(p, dir, []string{checkpointFolder})
	case c.Resume:
		p.note("%s has no checkpoint, so the run starts afresh", dir)
	}
	if err != nil || !c.startsInPlace(dir) {
		return err
	}
	return cmp.Or(os.MkdirAll(checkpoints, 0o777), start.Save(filepath.Join(checkpoints, startFile)))
}

func (c *runCommand) solveAndDeliver(p *process, stated *problem.Problem, options solvers.Options, dir string) error {
	ctx, release := untilSignal()
	defer release()

	result, err := c.solve(ctx, p, stated, options)
	switch {
	case result == nil && ctx.Err() != nil:
		return interruption("interrupted before there was a model to save")
	case errors.Is(err, solvers.ErrResume), errors.Is(err, solvers.ErrStart):
		return inputError{err}
	case result == nil:
		return err
	case errors.Is(err, context.Canceled):
		err = interruption("interrupted; the best model so far was saved, and --resume goes on from the checkpoint")
	}
	if p.cluster.Rank() == 0 {
		if failure := c.deliver(p, dir, result); failure != nil {
			return failure
		}
	}
	return err
}

func (c *runCommand) solve(ctx context.Context, p *process, stated *problem.Problem, options solvers.Options) (*solvers.Result, error) {
	if p.cluster.Rank() == 0 {
		progress := newProgress(p)
		defer progress.close()
		options.Progress = progress.update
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
func (c *runCommand) deliver(p *process, dir string, result *solvers.Result) error {
	pprof.SetGoroutineLabels(phase.Writing)
	if err := setAside(p, dir, runFilesIn(dir)); err != nil {
		return err
	}
	err := writeFiles(dir, result)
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
