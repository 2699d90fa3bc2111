package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/jetpinn/jetpinn/internal/bench"
)

type benchCommand struct {
	Workload string `arg:"" optional:"" help:"The one to time (default: all)."`

	threadsFlag
	Time  time.Duration `default:"1s" help:"How long each measurement lasts, roughly."`
	JSON  bool          `help:"Print one JSON object, or a list of them for all workloads."`
	State bool          `help:"Time nothing, and print the workload's weights, points, loss and gradient as JSON."`
	profileFlags
}

func (*benchCommand) Help() string {
	return `Examples:

	jetpinn bench
	jetpinn bench cylinder-mlp --threads 1 --json`
}

func (c *benchCommand) Validate() error {
	if err := checkTime(&c.Time); err != nil {
		return err
	}
	if c.State && c.Workload == "" {
		return errors.New("--state needs a workload")
	}
	return c.checkThreads()
}

func (c *benchCommand) Run(p *process) error {
	workloads := bench.Workloads
	if c.Workload != "" {
		w, err := bench.Find(c.Workload)
		if err != nil {
			return inputError{err}
		}
		workloads = []bench.Workload{w}
	}
	if c.State {
		state, err := workloads[0].State(p.cluster, c.threads())
		if err != nil {
			return err
		}
		return writeJSON(p.stdout, state)
	}
	return c.profiled(p, func() error { return c.measure(p, workloads) })
}

func (c *benchCommand) measure(p *process, workloads []bench.Workload) error {
	var results []*bench.Result
	for i, w := range workloads {
		if len(workloads) > 1 {
			p.note("%d of %d: %s", i+1, len(workloads), w.Name)
		}
		result, err := w.Measure(p.cluster, c.threads(), c.Time)
		if err != nil {
			return fmt.Errorf("%s: %w", w.Name, err)
		}
		results = append(results, result)
	}
	if c.JSON && c.Workload != "" {
		return writeJSON(p.stdout, results[0])
	} else if c.JSON {
		return writeJSON(p.stdout, results)
	}
	var page page
	section(&page, "Workload\tPrecision\tMedian\tGFLOP/s\tPeak\tShare of peak", results, func(r *bench.Result) string {
		return fmt.Sprintf("%s\t%s\t%s\t%.0f\t%.0f\t%.0f %%", r.Workload, r.Precision, speed(r), r.GFLOPS, r.PeakGFLOPS, 100*r.PeakShare)
	})
	machine := fmt.Sprintf("Threads %d, %s", results[0].Threads, results[0].ISA)
	if results[0].Ranks > 1 {
		machine += fmt.Sprintf(", on each of %d ranks", results[0].Ranks)
	}
	page.table(machine)
	_, err := page.WriteTo(p.stdout)
	return err
}

func speed(r *bench.Result) string {
	switch {
	case r.StepMS > 0:
		return fmt.Sprintf("%.4g ms a step", r.StepMS)
	case r.IterationMS > 0:
		return fmt.Sprintf("%.4g ms an iteration", r.IterationMS)
	}
	return fmt.Sprintf("%.0f ns a point; %.3g million a second", r.LatencyNS, r.PointsPerS/1e6)
}
