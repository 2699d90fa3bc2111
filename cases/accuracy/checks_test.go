//go:build accuracy

package accuracy

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/internal/table"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const wakeFile = "cylinder/wake_re100.csv.gz"

var (
	sparse = []string{"data.0.sample=91"}
	noisy  = []string{"data.0.sample=5824", "data.0.noise=1"}

	smallEnsemble = []string{"train.ensemble=5", "train.effort=12", "network.hidden=[32, 32, 32, 32]"}
)

var checks = []check{
	{name: "poisson", problem: builtIn("poisson"), seeds: 5, every: true, figures: rms(5e-8, "u")},
	{name: "kovasznay", problem: builtIn("kovasznay"), seeds: 5, every: true, figures: rms(1e-6, "u", "v")},
	{name: "smooth-exponential", problem: manufactured("exp(x)*cos(2*y) + x*y^2", "[-1, 2]", "[0, 1]"), seeds: 5, every: true, figures: relative(1e-6, "u")},
	{name: "smooth-rational", problem: manufactured("1/(1 + x^2 + y^2)", "[-2, 2]", "[-2, 2]"), seeds: 5, every: true, figures: relative(1e-6, "u")},

	{name: "ensemble", problem: builtIn("kovasznay", "train.ensemble=10"), seeds: 5, every: true, figures: slices.Concat(ensembleFigures, spreadFigures)},
	{name: "ensemble-sparse", problem: builtIn("cylinder", slices.Concat(sparse, smallEnsemble)...), seeds: 1, figures: slices.Concat(ensembleFigures[1:], spreadFigures)},
	{name: "ensemble-noisy", problem: builtIn("cylinder", slices.Concat(noisy, smallEnsemble)...), seeds: 1, figures: slices.Concat(ensembleFigures[1:], spreadFigures)},

	{name: "cylinder-clean", problem: builtIn("cylinder"), time: time.Minute, seeds: 3, figures: meanSquare(3e-4)},
	{name: "cylinder-sparse", problem: builtIn("cylinder", sparse...), time: time.Minute, seeds: 3, figures: meanSquare(4e-3)},
	{name: "cylinder-noisy", problem: builtIn("cylinder", noisy...), time: time.Minute, seeds: 3, figures: meanSquare(7e-4)},
	{name: "wake-clean", problem: wake(), time: time.Minute, seeds: 3, figures: meanSquare(3e-4)},
	{name: "wake-sparse", problem: wake(sparse...), time: time.Minute, seeds: 3, figures: meanSquare(4e-3)},
	{name: "wake-noisy", problem: wake(noisy...), time: time.Minute, seeds: 3, figures: meanSquare(7e-4)},

	// Linear interpolation in n is off by 8.30 %: see cases/data/cells/README.md.
	{name: "cells", problem: builtIn("cells"), time: 20 * time.Second, seeds: 3, figures: append(relative(0.0830/2, "C"), changeInSI)},
	{name: "artery", problem: builtIn("artery"), time: 30 * time.Second, seeds: 3, figures: relative(0.02, "u3", "p1", "p2", "p3")},
	// Held-out measurements have no target, so that no setting is chosen by them.
	{name: "cells-measured", problem: builtIn("cells-measured"), data: "upstream", time: 20 * time.Second, seeds: 3, figures: []figure{
		{"normalised MSE at n = 16000 (the paper has 0.121, and interpolation 0.125)", 0, normalisedMSE(0)},
		{"normalised MSE at n = 18000 (the paper has 0.0564, and interpolation 0.052)", 0, normalisedMSE(1)},
	}},
	{name: "artery-measured", problem: builtIn("artery-measured"), data: "upstream", time: 30 * time.Second, seeds: 3, figures: []figure{
		{"relative L2 error of u3 (interpolation has 0.111)", 0, func(r run) float64 { return r.score("u3").RelL2 }},
		{"relative L2 error of A3 (interpolation has 0.122)", 0, func(r run) float64 { return r.score("A3").RelL2 }},
	}},

	{name: "burgers-30s", problem: builtIn("burgers").against("reference/burgers.csv.gz"), time: 30 * time.Second, seeds: 1, figures: relative(1e-5, "u")},
	{name: "burgers-5m", problem: builtIn("burgers").against("reference/burgers.csv.gz"), time: 5 * time.Minute, seeds: 1, figures: relative(1e-6, "u")},
	{name: "allen-cahn", problem: builtIn("allen-cahn").against("reference/allen_cahn.csv.gz"), time: 2 * time.Minute, seeds: 1, figures: relative(1e-3, "u")},
	{name: "kdv", problem: builtIn("kdv").against("reference/kdv.csv.gz"), time: 2 * time.Minute, seeds: 1, figures: relative(1e-3, "u")},
	{name: "schrodinger", problem: builtIn("schrodinger").against("reference/schrodinger.csv.gz"), time: 2 * time.Minute, seeds: 1, figures: relative(1e-3, "re", "im")},
	{name: "cavity", problem: builtIn("cavity").against("reference/cavity_ghia.csv", ghia("u"), ghia("v")), time: 2 * time.Minute, seeds: 1, figures: []figure{
		{"largest difference from Ghia's values", 0.02, func(r run) float64 { return max(r.score("u").Max, r.score("v").Max) }},
	}},
	{name: "viscosity", problem: viscosity, time: 2 * time.Minute, seeds: 1, figures: []figure{
		{"relative error of nu", 0.02, func(r run) float64 { return math.Abs(r.Unknowns["nu"].Value/0.01 - 1) }},
	}},

	{name: "poisson-paper", problem: builtIn("poisson-paper"), seeds: 1, figures: rms(0, "u")},
	{name: "kovasznay-paper", problem: builtIn("kovasznay-paper"), seeds: 1, figures: rms(0, "u", "v")},
	{name: "cylinder-paper", problem: builtIn("cylinder-paper"), seeds: 1, figures: meanSquare(0)},
	{name: "cells-paper", problem: builtIn("cells-paper"), seeds: 1, figures: relative(0, "C")},
	{name: "artery-paper", problem: builtIn("artery-paper"), seeds: 1, figures: relative(0, "u3", "A3")},
}

func TestAccuracy(t *testing.T) {
	for _, c := range checks {
		t.Run(c.name, c.run)
	}
}

// manufactured returns Poisson's equation on a rectangle, with that solution.
func manufactured(solution, x, y string) source {
	return builtIn("poisson", "constants.U="+solution, "domain.x="+x, "domain.y="+y,
		`equations=["lap(u) = lap(U)"]`, "conditions.boundary=u = U", "exact.u=U")
}

// wake returns the case cylinder on a third party's flow at Re = 100.
func wake(overrides ...string) source {
	return builtIn("cylinder", append(slices.Clone(overrides), "constants.nu=0.01")...).against(wakeFile).with(func(t *testing.T, p *problem.Problem) {
		p.Data[0].File = shared(t, wakeFile)
	})
}

// viscosity returns the problem of finding nu from that flow's velocities, with no pressure, conditions or settings.
func viscosity(t *testing.T) *problem.Problem {
	names := []string{"t", "x", "y", "u", "v"}
	file, err := table.ReadFile(shared(t, wakeFile))
	if err != nil {
		t.Fatal(err)
	}
	columns, err := file.Table(names, nil)
	if err != nil {
		t.Fatal(err)
	}
	values := map[string][]float64{}
	for _, name := range names {
		if values[name], err = columns.Numbers(name); err != nil {
			t.Fatal(err)
		}
	}
	return &problem.Problem{
		Fields:    []string{"u", "v", "p"},
		Equations: problem.Everywhere("u_t + u*u_x + v*u_y + p_x = nu*lap(u)", "v_t + u*v_x + v*v_y + p_y = nu*lap(v)", "u_x + v_y = 0"),
		Unknowns:  []problem.Unknown{{Name: "nu", Start: 0.05, Min: 0}},
		Domain: problem.Domain{
			Coordinates: []problem.Range{{Name: "t", Min: 0, Max: 16}, {Name: "x", Min: -2.5, Max: 7.5}, {Name: "y", Min: -2.5, Max: 2.5}},
			Shape:       "box - disk(0, 0, 0.5)",
		},
		Data: []problem.Data{{Values: values, Sample: 5000}},
	}
}

func ghia(component string) problem.Data {
	return problem.Data{Where: fmt.Sprintf("re = 100, component = '%s'", component), Columns: map[string]problem.Value{component: "value"}}
}

// changeInSI solves the case cells again, in metres and seconds.
var changeInSI = figure{"relative change of that error in metres and seconds", 0.1, func(r run) float64 {
	const columns = `.0.columns={ t = "t*3600", x = "x*1e-6", C = "C*1e12" }`
	restated := r.check
	restated.problem = builtIn("cells", "domain.t=[0, 172800]", "domain.x=[0, 1900e-6]", "filter.spacing.x=2e-6", "data"+columns, "test"+columns).
		with(func(_ *testing.T, p *problem.Problem) {
			for name, factor := range map[string]string{"D": "1e-12/3600", "r": "1/3600", "b": "1e-12/3600"} {
				p.Constants[name] = fmt.Sprintf("(%v) * %s", p.Constants[name], factor)
			}
		})
	return math.Abs(restated.solve(r.t, r.Seed).score("C").RelL2/r.score("C").RelL2 - 1)
}}

// normalisedMSE measures the mean squared error on one test table, over the variance of the training seedings' densities.
func normalisedMSE(test int) func(run) float64 {
	const deviation = 5.29e-4 // cells/µm²
	return func(r run) float64 {
		predictor, err := nn.NewPredictor[float64](r.Model)
		if err != nil {
			r.t.Fatal(err)
		}
		set := r.System.Tests[test]
		truth := set.Observed[0].Values
		return math.Pow(floats.Distance(predictor.PredictColumns(set.Points)[0], truth, 2)/deviation, 2) / float64(len(truth))
	}
}
