package solvers_test

import (
	"errors"
	"math"
	"testing"

	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

func TestDefaultsSolveWhatHoldsOnlyTheMathematics(t *testing.T) {
	long(t)
	for name, source := range map[string][]string{
		"Neumann sides":          {"neumann.toml"},
		"anticlockwise pentagon": {"pentagon.toml"},
		"clockwise pentagon":     {"pentagon.toml", "domain.shape=polygon(-0.3, 0.95, 0.5, 1.54, 1.3, 0.95, 1, 0, 0, 0)"},
		"periodic advection":     {"advection.toml"},
		"hole":                   {"hole.toml"},
		"micrometre rod":         {"rod.toml", "constants.L=1e-6"},
		"metre rod":              {"rod.toml"},
		"megametre rod":          {"rod.toml", "constants.L=1e6"},
		"initial velocity":       {"wave.toml"},
		"interface":              {"wall"},
		"Robin":                  {"pipe"},
		"square plate":           {"square-plate.toml"},
		"elliptical plate":       {"plate"},
		"heat in a ball":         {"ball.toml"},
		"family of solutions":    {"hartmann"},
		"zero mean":              {"zero-mean.toml"},
		"integral at each time":  {"moving-mean.toml"},
		"points from a file":     {"listed.toml"},
		"small hole":             {"well.toml"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantSolved(t, solve(t, load(t, source[0], source[1:]...)), 1e-5)
		})
	}
}

func TestPoisson(t *testing.T) {
	long(t)
	score := solve(t, load(t, "poisson", "train.seed=1")).Errors["u"]
	if score.RMS > 5e-8 || score.Points != 101*101 {
		t.Errorf("%+v, want an RMS error of at most 5e-8 on the grid of spacing 0.01", score)
	}
}

func TestKovasznay(t *testing.T) {
	long(t)
	result := solve(t, load(t, "kovasznay", "train.seed=1"))
	wantSolved(t, result, 1e-5)
	if sum := result.Errors["u"].RMS + result.Errors["v"].RMS; sum > 1e-6 {
		t.Errorf("RMS u + RMS v = %.2g, want at most 1e-6", sum)
	}
}

func TestSingularCorner(t *testing.T) {
	long(t)
	wantSolved(t, solve(t, load(t, "corner.toml", "train.tolerance=3e-5")), 1e-4)
}

func TestPlaceThatMatchesNothingIsRefusedByName(t *testing.T) {
	const place = "boundary, 5 < x < 6, 1 < y < 3"
	_, err := solvers.Solve(t.Context(), load(t, "hole.toml", `conditions."`+place+`"=u = 0`), solvers.Options{})
	if mistake, ok := errors.AsType[*problem.Error](err); !ok || !holdsAll(mistake.Cause, place) {
		t.Errorf("got %v, want a mistake that names the place", err)
	}
}

func TestOutputHoldsExactlyBeforeTrainingHasDoneAnything(t *testing.T) {
	long(t)
	p := load(t, "rod.toml", "output.u=300 + 700*x + x*(1 - x)*u", "train.optimizer=adam", "train.iterations=1")
	p.Conditions = nil
	model := solve(t, p).Model
	wantNear(t, "u(0)", at(t, model, "u", 0), 300, 1e-15)
	wantNear(t, "u(1)", at(t, model, "u", 1), 1000, 1e-15)
	if at(t, model, "u", 0.5) == 650 {
		t.Error("the network has no effect between the ends")
	}
}

func TestPeriodicityIsExactBeforeTrainingHasDoneAnything(t *testing.T) {
	long(t)
	model := solve(t, load(t, "advection.toml", "train.iterations=1")).Model
	for _, expression := range []string{"u", "u_x", "u_xxt"} {
		wantNear(t, expression+" at x = 1", at(t, model, expression, 0.3, 1), at(t, model, expression, 0.3, 0), 1e-11)
		wantNear(t, expression+" at x = 3.2", at(t, model, expression, 0.3, 3.2), at(t, model, expression, 0.3, 0.2), 1e-11)
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	long(t)
	const early = "train.tolerance=1e-4" // before rounding has set the runs apart
	plain := solve(t, load(t, "reaction.toml", early))
	wantSolved(t, plain, 1e-4)
	for name, overrides := range map[string][]string{
		"other units":          {early, "constants.L=3e-6", "constants.T=86400", "constants.U=7e11"},
		"multiplied relations": {early, "constants.f=-3e9", "constants.g=7e-8"},
	} {
		restated := solve(t, load(t, "reaction.toml", overrides...))
		wantNear(t, "the first loss with "+name, restated.History[0].Loss, plain.History[0].Loss, 1e-6)
		wantNear(t, "the error with "+name, restated.Errors["u"].RelL2, plain.Errors["u"].RelL2, 0.01)
	}
}

func TestCycleFindsThePeriod(t *testing.T) {
	long(t)
	const period = 1.7
	signal := func(t float64) float64 { return math.Exp(math.Sin(2 * math.Pi * t / period)) }
	p := state(t, "domain.t=[0, 12]", "network.cycle=true", "train.tolerance=1e-4")
	p.Data = []problem.Data{sampled("t", 12, 150, signal)}
	result := solve(t, p)
	wantNear(t, "the period", result.Period, period, 1e-5)
	wantNear(t, "u, long after the data", at(t, result.Model, "u", 20), signal(20), 1e-3)
}
