package solvers

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

// spacingsTried are shares of a coordinate's range. 0 is no filter.
var spacingsTried = []float64{0, 0.005, 0.01, 0.02, 0.04}

// chooseSpacing settles a filter's "auto" spacing. Each candidate is trained briefly on a part of the data,
// and the one that predicts the rest best replaces the task's filter. If that is interrupted, stopped is the best candidate so far.
func (t *task) chooseSpacing(ctx context.Context) (spacings []Spacing, stopped outcome, err error) {
	const share, timeShare = 0.25, 0.5 // of the effort for each, or of the time for all
	held := 0.2
	if t.system.Filter.Auto == nil {
		return nil, stopped, nil
	}
	if given := t.system.Train.Validation; given != nil && *given > 0 {
		held = *given
	}
	if !slices.ContainsFunc(t.system.Data, func(set problem.Dataset) bool { return held*float64(len(set.Points[0])) >= 1 }) {
		return nil, stopped, t.system.Errorf("filter.spacing", "the data have too few rows for any to be held out, so give the spacing as numbers")
	}
	outcomes, err := t.sideBySide(ctx, len(spacingsTried), timeShare, func(i int, candidate *task) {
		candidate.name, candidate.share, candidate.system = fmt.Sprint("spacing-", i), share, withSpacing(t.system, spacingsTried[i])
		candidate.system.Train.Validation, candidate.system.Exact, candidate.system.Tests = &held, nil, nil
	})
	if err != nil {
		return nil, stopped, err
	}
	spacings, best := make([]Spacing, len(outcomes)), 0
	for i, out := range outcomes {
		spacings[i] = Spacing{Spacing: withSpacing(t.system, spacingsTried[i]).Filter.Spacing, Misfit: heldOutMisfit(out.Result)}
		if outcomes[best].Result == nil || spacings[i].Misfit < spacings[best].Misfit {
			best = i
		}
	}
	spacings[best].Chosen, t.system = true, withSpacing(t.system, spacingsTried[best])
	if was, unsaved := anyInterrupted(outcomes); was {
		stopped = outcomes[best]
		stopped.Stop, stopped.Unsaved, stopped.System = string(interrupted), unsaved, t.system
	}
	return spacings, stopped, nil
}

// withSpacing returns a copy of the system, whose "auto" spacings are that share of their coordinates' ranges.
func withSpacing(system *problem.System, share float64) *problem.System {
	spaced := *system
	spaced.Filter.Auto, spaced.Filter.Spacing = nil, map[string]float64{}
	if share == 0 {
		return &spaced
	}
	maps.Copy(spaced.Filter.Spacing, system.Filter.Spacing)
	for _, c := range system.Coordinates {
		if slices.Contains(system.Filter.Auto, c.Name) {
			spaced.Filter.Spacing[c.Name] = share * (c.Max - c.Min)
		}
	}
	return &spaced
}

// heldOutMisfit returns the mean square miss of the held-out values, each beside the variance of its quantity in all the data.
func heldOutMisfit(result *Result) float64 {
	if result == nil {
		return math.MaxFloat64
	}
	values := map[string][]float64{}
	for _, set := range result.System.Data {
		for _, o := range set.Observed {
			values[o.Text] = append(values[o.Text], o.Values...)
		}
	}
	var sum, rows float64
	for _, use := range result.Data {
		for _, term := range result.Terms {
			if term.Kind == Data && term.Place == use.Name {
				_, spread := meanAndSpread(values[term.Text])
				if spread == 0 {
					spread = term.Scale
				}
				sum, rows = sum+float64(use.HeldOut)*square(term.RMS/spread), rows+float64(use.HeldOut)
			}
		}
	}
	return min(sum/rows, math.MaxFloat64)
}
