package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/jetpinn/jetpinn/solvers/study"
)

type studyCommand struct {
	Problem string `arg:"" predictor:"study" help:"A problem file, a study file, or the name of a built-in case or study."`

	Vary  []string `placeholder:"KEY=A,B,C" sep:"none" help:"Give a key each of these values. Repeat it for every combination of several."`
	Seeds *int     `placeholder:"N" help:"Train each setting with the seeds 1 to N (default: the study's, or 1)."`
	Size  string   `placeholder:"NAME" help:"One of the study's sizes, such as quick or full."`
	Arm   []string `placeholder:"NAME" sep:"none" help:"Run only this arm of the study. May be repeated."`
	Set   []string `placeholder:"KEY=VALUE" sep:"none" help:"Override a key in every run, by its dotted path. May be repeated."`
	Data  string   `placeholder:"DIR" help:"Folder searched first, by base name, for every data file and download."`
	Out   string   `placeholder:"DIR" help:"Folder for the results (default: results/NAME-study, or results/NAME-SIZE). Runs finished there are reused."`
	threadsFlag
	Time   *time.Duration `placeholder:"30s" help:"Budget for each run, such as 30s, 5m or 1h30m."`
	JSON   bool           `help:"Print study.json alone on standard output."`
	DryRun bool           `help:"Check and count the runs, and train none."`
}

func (*studyCommand) Help() string {
	return `Examples:

	jetpinn study poisson --vary 'network.hidden=[8, 8],[16, 16]' --seeds 5
	jetpinn study kovasznay-seeds --size full
	jetpinn study cylinder-noise --arm free --arm default --vary data.0.noise=0,1`
}

func (c *studyCommand) Validate() error {
	if err := checkTime(c.Time); err != nil {
		return err
	}
	if c.Seeds != nil && *c.Seeds < 1 {
		return fmt.Errorf("--seeds must be at least 1, not %d", *c.Seeds)
	}
	return cmp.Or(checkDataFolder(c.Data), c.checkThreads())
}

func (c *studyCommand) Run(p *process) error {
	ctx, release := untilSignal()
	defer release()
	switch err := c.run(ctx, p); {
	case err != nil && ctx.Err() != nil, errors.Is(err, context.Canceled):
		return interruption("interrupted; the finished runs are kept, and the same command goes on from them")
	case errors.Is(err, study.ErrInvalid):
		return inputError{err}
	default:
		return err
	}
}

func (c *studyCommand) run(ctx context.Context, p *process) error {
	s, load, err := c.load()
	if err != nil {
		return inputError{err}
	}
	var plan *study.Plan
	plan, err = s.Plan(ctx, study.Options{
		Load: load, DataDir: c.Data, Threads: c.threads(), Cluster: p.cluster,
		Progress: func(done study.Progress) { p.note("%s", progressLine(done, plan.Len())) },
	})
	if err != nil {
		return err
	}
	dir := cmp.Or(c.Out, filepath.Join(resultsFolder, stem(c.Problem)+"-"+filepath.Base(cmp.Or(s.Size, "study"))))
	if c.DryRun {
		_, err := fmt.Fprintf(p.stdout, "%d run(s) would be kept in %s\n", plan.Len(), dir)
		return err
	}
	unlock, err := lockStudy(p, dir)
	if err != nil {
		return err
	}
	defer unlock()
	leads := p.cluster.Rank() == 0
	if leads {
		if c.Size == "" && s.Size != "" {
			p.note("this is the study's %s size; --size chooses another", s.Size)
		}
		p.note("%d run(s), kept in %s", plan.Len(), dir)
	}
	results, err := plan.Run(ctx, dir)
	if err != nil || !leads {
		return err
	}
	return c.deliver(p, dir, results)
}

// lockStudy has rank 0 lock the folder, before any rank writes in it.
func lockStudy(p *process, dir string) (unlock func(), err error) {
	unlock = func() {}
	if p.cluster.Rank() == 0 {
		unlock, err = lockFolder(p, dir)
	}
	var refusal []byte
	if err != nil {
		refusal = []byte(err.Error())
	}
	if refusal = p.cluster.Broadcast(refusal, 0); len(refusal) > 0 {
		return nil, errors.New(string(refusal))
	}
	return unlock, nil
}

func (c *studyCommand) deliver(p *process, dir string, results *study.Results) error {
	err := writeStudy(p, dir, results)
	if err != nil {
		return err
	}
	if c.JSON {
		err = writeJSON(p.stdout, results)
	} else {
		_, err = p.stdout.Write(studySummary(results, dir))
	}
	if err == nil && !slices.ContainsFunc(results.Runs, func(r study.Run) bool { return r.Failure == "" }) {
		return fmt.Errorf("every run failed, the first with: %s", results.Runs[0].Failure)
	}
	return err
}
