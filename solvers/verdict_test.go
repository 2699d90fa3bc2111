package solvers_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

func TestVerdictWarns(t *testing.T) {
	long(t)
	const brief = "train.effort=0.1"
	// line is an equation that only straight lines satisfy, with data that lie on an arch.
	line := func(sigma float64) *problem.Problem {
		p := state(t, "domain.x=[0, 3]", `equations=["u_xx = 0"]`, brief)
		p.Data = []problem.Data{sampled("x", 3, 40, math.Sin)}
		p.Data[0].Sigma = sigma
		return p
	}
	few := state(t, "domain.t=[0, 2]", `equations=["u_t = u"]`, `conditions."t = 0"=u = 1`, "weights.data=1e-6", brief)
	few.Data = []problem.Data{sampled("t", 2, 10, func(t float64) float64 { return math.Exp(-t) })}
	for name, c := range map[string]struct {
		problem *problem.Problem
		want    []string
	}{
		"overfitted points": {load(t, "poisson", "train.points=16", "train.boundary_points=200", "train.iterations=30", "network.hidden=[12, 12]"), []string{"overfitted", "equation.1"}},
		"unmet conditions":  {load(t, "rod.toml", `equations=["u_x = 0"]`, brief), []string{"is not met"}},
		"trivial solution":  {state(t, "domain.x=[0, 1]", `equations=["u_xx + u = 0"]`, "conditions.boundary=u = 0"), []string{"trivial"}},
		"collapse in time":  {load(t, "oscillator.toml", "train.windows=1", brief), []string{"trivial"}},
		"data beyond sigma": {line(0.01), []string{"disagree", "sigma"}},
		"few data, far off": {few, []string{"disagree", "as much as its values vary"}},
		"data in a pattern": {line(0), []string{"disagree", "pattern"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := solve(t, c.problem)
			wantWarning(t, result, c.want...)
			if !strings.HasPrefix(result.Verdict, "Do not rely") {
				t.Errorf("the verdict is %q", result.Verdict)
			}
		})
	}
}

func TestVerdictAcceptsNoiseAndCountsTheRows(t *testing.T) {
	long(t)
	random := rand.New(rand.NewPCG(3, 4))
	p := state(t, "domain.t=[0, 2]", `equations=["u_t = -u"]`, "exact.u=exp(-t)", "train.validation=0.25", "train.effort=0.3")
	p.Data = []problem.Data{sampled("t", 2, 200, func(t float64) float64 { return math.Exp(-t) + 0.05*random.NormFloat64() })}
	result := solve(t, p)
	// One number is free, so the fit is off by about 0.05/√150, which is 0.8 % of the solution.
	wantSolved(t, result, 3*0.008)
	if use := result.Data[0]; use.Used != 200 || use.HeldOut != 50 {
		t.Errorf("%+v, want 50 of 200 rows held out", use)
	}
	// An estimate of the noise from 50 rows is off by about 10 %.
	wantNear(t, "the misfit", result.Terms[1].RMS, 0.05, 0.3)
}

func TestMissingConditionsDrawAWarning(t *testing.T) {
	long(t)
	const brief = "train.iterations=1"
	wantWarning(t, solve(t, load(t, "wave.toml", `conditions."t = 0"=u = sin(pi*x)`, brief)), "u_t")
	wantWarning(t, solve(t, load(t, "neumann.toml", "conditions.rest=dn(u) = nx + 2*ny", brief)), "constant")
}
