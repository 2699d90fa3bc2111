package optim

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func valley(steepness float64) *residuals {
	return &residuals{count: 2, at: func(r, x []float64) { r[0], r[1] = steepness*(x[1]-x[0]*x[0]), 1-x[0] }}
}

// The problems and minima are from Moré, Garbow and Hillstrom, "Testing unconstrained
// optimization software" (1981), which prints six digits.
func TestLevenbergMarquardtFindsKnownMinima(t *testing.T) {
	for name, c := range map[string]struct {
		f     *residuals
		start []float64
		want  float64
	}{
		"Rosenbrock": {valley(10), []float64{-1.2, 1}, 0},
		"Freudenstein and Roth": {&residuals{count: 2, at: func(r, x []float64) {
			r[0], r[1] = -13+x[0]+((5-x[1])*x[1]-2)*x[1], -29+x[0]+((x[1]+1)*x[1]-14)*x[1]
		}}, []float64{0.5, -2}, 48.9842},
		"Powell badly scaled": {&residuals{count: 2, at: func(r, x []float64) {
			r[0], r[1] = 1e4*x[0]*x[1]-1, math.Exp(-x[0])+math.Exp(-x[1])-1.0001
		}}, []float64{0, 1}, 0},
		"Jennrich and Sampson": {&residuals{count: 10, at: func(r, x []float64) {
			for i := range r {
				k := float64(i + 1)
				r[i] = 2 + 2*k - math.Exp(k*x[0]) - math.Exp(k*x[1])
			}
		}}, []float64{0.3, 0.4}, 124.362},
		"Bard": {&residuals{count: 15, at: func(r, x []float64) {
			for i, y := range []float64{0.14, 0.18, 0.22, 0.25, 0.29, 0.32, 0.35, 0.39, 0.37, 0.58, 0.73, 0.96, 1.34, 2.10, 4.39} {
				u, v := float64(i+1), float64(15-i)
				r[i] = y - x[0] - u/(v*x[1]+min(u, v)*x[2])
			}
		}}, []float64{1, 1, 1}, 8.21487e-3},
		"singular everywhere": {&residuals{count: 1, at: func(r, x []float64) {
			r[0] = x[0]*x[0] + x[1]*x[1] + x[2]*x[2] - 1
		}}, []float64{1, 2, 3}, 0},
	} {
		for _, corrections := range []int{-1, 1, 0} {
			lm := NewLevenbergMarquardt(c.f, len(c.start), LMOptions{Corrections: corrections})
			if loss, _ := descend(t, lm, c.f, slices.Clone(c.start), 500); math.Abs(loss-c.want) > 1e-5*c.want+1e-24 {
				t.Errorf("%s, corrections %d: the loss is %g, want %g", name, corrections, loss, c.want)
			}
		}
	}
}

func TestAccelerationFollowsANarrowValley(t *testing.T) {
	f := valley(1000)
	steps := func(options LMOptions) int {
		x := []float64{-1.2, 1}
		_, count := descend(t, NewLevenbergMarquardt(f, 2, options), f, x, 5000)
		if !floats.EqualApprox(x, []float64{1, 1}, 1e-10) {
			t.Errorf("%+v ended at %v", options, x)
		}
		return count
	}
	if bent, straight := steps(LMOptions{}), steps(LMOptions{Corrections: -1}); 3*bent > straight {
		t.Errorf("%d steps with acceleration, %d without", bent, straight)
	}
}
