package solvers_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestWindowsFollowALongOscillation(t *testing.T) {
	long(t)
	result := solve(t, load(t, "oscillator.toml"))
	wantSolved(t, result, 1e-5)
	if result.Windows < 2 || result.Windows != len(result.Model.Members[0]) {
		t.Errorf("%d windows are reported, and the model has %d; want several", result.Windows, len(result.Model.Members[0]))
	}
}

func TestWindowsThatAreAskedForAreEqual(t *testing.T) {
	long(t)
	result := solve(t, load(t, "oscillator.toml", "domain.t=[0, 1.5]", "train.windows=3"))
	wantSolved(t, result, 1e-5)
	windows := result.Model.Members[0]
	if len(windows) != 3 {
		t.Fatalf("%d windows, want 3", len(windows))
	}
	wantNear(t, "the start of the second", windows[1].From, 0.5, 1e-15)
	wantNear(t, "the start of the third", windows[2].From, 1, 1e-15)
}

func TestWindowsFollowStiffKinetics(t *testing.T) {
	long(t)
	result := solve(t, load(t, "robertson.toml"))
	for _, end := range []float64{1e-3, 0.1, 40} {
		for i, want := range robertson(t, end) {
			field := result.Model.Fields[i]
			wantNear(t, fmt.Sprintf("%s(%g)", field, end), at(t, result.Model, field, end), want, 1e-4)
		}
	}
}

// robertson integrates the kinetics by the linearly implicit midpoint rule, in steps that start very short.
func robertson(t *testing.T, end float64) []float64 {
	const steps = 5000
	y := mat.NewVecDense(3, []float64{1, 0, 0})
	var change mat.VecDense
	for i := range steps {
		h := end * (math.Pow(float64(i+1)/steps, 4) - math.Pow(float64(i)/steps, 4))
		a, b, c := y.AtVec(0), y.AtVec(1), y.AtVec(2)
		da, dc := -0.04*a+1e4*b*c, 3e7*b*b
		system := mat.NewDense(3, 3, []float64{ // 2/h less the Jacobian
			2/h + 0.04, -1e4 * c, -1e4 * b,
			-0.04, 2/h + 1e4*c + 6e7*b, 1e4 * b,
			0, -6e7 * b, 2 / h,
		})
		must(t, change.SolveVec(system, mat.NewVecDense(3, []float64{da, -da - dc, dc})))
		y.AddScaledVec(y, 2, &change)
	}
	return y.RawVector().Data
}

func TestFieldsThatDieOutDrawNoWarning(t *testing.T) {
	long(t)
	if result := solve(t, load(t, "kinetics")); result.Windows < 2 || len(result.Warnings) > 0 {
		t.Errorf("%d windows, with the warnings %q", result.Windows, result.Warnings)
	}
}
