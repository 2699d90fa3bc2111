package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/solvers"
)

// summary tells a person what a run found. What matters most comes last, where it stays on the screen.
func summary(r *solvers.Result, dir string) []byte {
	var stages []string
	for _, stage := range r.Stages {
		stages = append(stages, fmt.Sprintf("%s %d", stage.Optimizer, stage.Iterations))
	}
	if r.Members != nil {
		stages = []string{fmt.Sprintf("over %d members", len(r.Members))}
	}
	var page page
	facts := []string{
		"Stopped\t" + r.Stop,
		fmt.Sprintf("Network\t%s (%d weights)", strings.Join(r.Networks, ", "), r.Weights),
		fmt.Sprintf("Iterations\t%d (%s)", r.Iterations, strings.Join(stages, ", ")),
		fmt.Sprintf("Time\t%.2f s (threads %d, %s, seed %d)", r.Seconds, r.Threads, r.ISA, r.Seed),
		fmt.Sprintf("Loss\t%.2e", r.Loss),
	}
	if r.Period > 0 {
		facts = append(facts, fmt.Sprintf("Period\t%.7g", r.Period))
	}
	if r.Windows > 1 {
		facts = append(facts, fmt.Sprintf("Windows\t%d, one after another in time", r.Windows))
	}
	page.table(facts...)
	section(&page, "Filter spacing\tMisfit on held-out data", r.Spacings, func(s solvers.Spacing) string {
		var steps []string
		for _, name := range slices.Sorted(maps.Keys(s.Spacing)) {
			steps = append(steps, fmt.Sprintf("%s = %.4g", name, s.Spacing[name]))
		}
		row := fmt.Sprintf("%s\t%.2e", cmp.Or(strings.Join(steps, ", "), "no filter"), s.Misfit)
		if s.Chosen {
			row += " (chosen)"
		}
		return row
	})
	section(&page, "Term\tResidual (RMS)\tPlace\tRelation", r.Terms, func(t solvers.Term) string {
		return fmt.Sprintf("%s\t%.2e\t%s\t%s", brief(t.Name), t.RMS, brief(t.Place), brief(t.Text))
	})
	section(&page, "Data\tRows used\tOf those, held out\tSkipped\tOutside", r.Data, func(d solvers.DataUse) string {
		return fmt.Sprintf("%s\t%d\t%d\t%d\t%d", brief(d.Name), d.Used, d.HeldOut, d.Skipped, d.Outside)
	})
	section(&page, "Error\tRMS\tRelative L2\tLargest\tPoints", slices.Sorted(maps.Keys(r.Errors)), func(name string) string {
		s := r.Errors[name]
		if name = brief(name); s.Aligned {
			name += " (aligned)"
		}
		return fmt.Sprintf("%s\t%.2e\t%.2e\t%.2e\t%d", name, s.RMS, s.RelL2, s.Max, s.Points)
	})
	section(&page, "Spread of members\tRMS\tLargest", slices.Sorted(maps.Keys(r.Spread)), func(name string) string {
		return fmt.Sprintf("%s\t%.2e\t%.2e", name, r.Spread[name].RMS, r.Spread[name].Max)
	})
	section(&page, "Unknown\tValue ± standard error", slices.Sorted(maps.Keys(r.Unknowns)), func(name string) string {
		e := r.Unknowns[name]
		if e.StdErr == nil {
			return fmt.Sprintf("%s\t%.7g, with no standard error: see the warnings", name, e.Value)
		}
		row := fmt.Sprintf("%s\t%.7g ± %.2g", name, e.Value, *e.StdErr)
		for _, other := range slices.Sorted(maps.Keys(r.Correlations[name])) {
			row += fmt.Sprintf(", correlation %.2f with %s", r.Correlations[name][other], other)
		}
		return row
	})
	page.table("Verdict\t" + oneLine(r.Verdict))
	section(&page, "Warnings", r.Warnings, func(warning string) string { return warning })
	page.table(fmt.Sprintf("Results are in %s: %s", dir, strings.Join(runFiles, ", ")))
	return page.Bytes()
}
