package study

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/jetpinn/jetpinn/solvers"
)

// summarise describes the runs of one cell.
func summarise(runs []Run, averaged Accuracy) Cell {
	over := func(figure func(Run) Number) Statistics { return describe(each(runs, figure)) }
	c := Cell{
		Setting: runs[0].Setting, Runs: len(runs), Averaged: averaged, Tau: kendall(runs),
		RMS: map[string]Statistics{}, Unknowns: map[string]Statistics{},
		Error:              over(func(r Run) Number { return r.Error }),
		Residual:           over(func(r Run) Number { return r.Residual }),
		Loss:               over(func(r Run) Number { return r.Loss }),
		Seconds:            over(func(r Run) Number { return r.Seconds }),
		ConflictRate:       over(func(r Run) Number { return Number(r.conflict().Rate) }),
		ConflictCost:       over(func(r Run) Number { return Number(r.conflict().Cost) }),
		ConflictMedianCost: over(func(r Run) Number { return Number(r.conflict().MedianCost) }),
	}
	for _, name := range quantities(runs) {
		c.RMS[name] = over(func(r Run) Number { return r.rms(name) })
	}
	for _, name := range unknowns(runs) {
		c.Unknowns[name] = over(func(r Run) Number { return r.unknown(name) })
	}
	for _, r := range runs {
		if r.Failure != "" {
			c.Failed++
		}
	}
	return c
}

func (r Run) conflict() solvers.Conflict {
	if r.Conflict == nil {
		return solvers.Conflict{Rate: float64(missing), Cost: float64(missing), MedianCost: float64(missing)}
	}
	return *r.Conflict
}

func (r Run) unknown(name string) Number {
	estimate, ok := r.Unknowns[name]
	return numberIf(ok, estimate.Value)
}

// describe leaves out the numbers that are missing.
func describe(numbers []Number) Statistics {
	var sample []float64
	for _, number := range numbers {
		if number.Known() {
			sample = append(sample, float64(number))
		}
	}
	n := len(sample)
	if n == 0 {
		return Statistics{missing, missing, missing}
	}
	slices.Sort(sample)
	mean, deviation := stat.MeanStdDev(sample, nil)
	return Statistics{Number(mean), numberIf(n > 1, deviation), Number(sample[(n-1)/2]/2 + sample[n/2]/2)}
}

// kendall is missing where errors or residuals do not vary, since gonum would count every tie as agreement.
func kendall(runs []Run) Number {
	var errors, residuals []float64
	for _, r := range runs {
		if r.Error.Known() && r.Residual.Known() {
			errors, residuals = append(errors, float64(r.Error)), append(residuals, float64(r.Residual))
		}
	}
	if len(errors) < 2 || slices.Min(errors) == slices.Max(errors) || slices.Min(residuals) == slices.Max(residuals) {
		return missing
	}
	return Number(stat.Kendall(errors, residuals, nil))
}

func (r *Results) total(arm string) Total {
	t := Total{Arm: arm}
	var errors []float64
	for _, c := range r.Cells {
		if c.Arm == arm {
			t.Runs, t.Failed, errors = t.Runs+c.Runs, t.Failed+c.Failed, append(errors, float64(c.Error.Mean))
		}
	}
	for _, run := range r.Runs {
		if run.Arm == arm && run.Seconds.Known() {
			t.Seconds += run.Seconds
		}
	}
	t.Error = Number(stat.GeometricMean(errors, nil))
	return t
}
