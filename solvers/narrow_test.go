package solvers_test

import (
	"math"
	"testing"
)

// Evenly spread points miss all of these, and a solution without them satisfies the equations everywhere else.

func TestNarrowSourceIsFound(t *testing.T) {
	long(t)
	wantSolved(t, solve(t, load(t, "poisson", "constants.U=x + exp(-((x - 0.3)^2 + (y - 0.6)^2)/0.003^2)", `equations=["lap(u) = lap(U)"]`,
		"conditions.boundary=u = U", "exact.u=U", "train.effort=2")), 1e-4)
}

func TestNarrowSourceThatIsNotResolvedDrawsAWarning(t *testing.T) {
	long(t)
	wantWarning(t, solve(t, load(t, "poisson", `equations=["-lap(u) = if((x - 0.3)^2 + (y - 0.6)^2 < 0.004^2, 2e4, 0)"]`,
		"conditions.boundary=u = x/10", "train.effort=0.3")), "equation.1", "x = 0.")
}

func TestBriefDoseGetsAWindow(t *testing.T) {
	long(t)
	result := solve(t, state(t, "domain.t=[0, 48]", `equations=["u_t = -u/10 + if(12 < t <= 12.05, 100, 0)"]`, `conditions."t = 0"=u = 5`))
	wantNear(t, "u(20)", at(t, result.Model, "u", 20), 5*math.Exp(-2)+1000*(math.Exp(-0.795)-math.Exp(-0.8)), 1e-5)
}

func TestThinInsulatingLayer(t *testing.T) {
	long(t)
	result := solve(t, state(t, `fields=["a", "b"]`, "domain.x=[0, 0.0101]", `equations."x < 0.01"=a_xx = 0`, `equations."x > 0.01"=b_xx = 0`,
		`conditions."x = 0"=-400*a_x = 1e4`, `conditions."x = 0.01"=["a = b", "400*a_x = 0.2*b_x"]`, `conditions."x = 0.0101"=-0.2*b_x = 500*(b - 300)`))
	wantNear(t, "a(0)", at(t, result.Model, "a", 0), 300+1e4*(1.0/500+1e-4/0.2+0.01/400), 1e-6)
}

func TestNormalisedStateInMetres(t *testing.T) {
	long(t)
	result := solve(t, state(t, "domain.x=[0, 1e-9]", `equations=["-u_xx = E*u"]`, "unknowns.E={ start = 5e18, min = 0 }",
		"conditions.boundary=u = 0", "conditions.domain=integral(u^2) = 1"))
	wantNear(t, "E", result.Unknowns["E"].Value, math.Pi*math.Pi*1e18, 1e-6)
}
