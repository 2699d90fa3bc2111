package solvers_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

// bar is the tutorial's temperature, from sin³ θ = (3 sin θ − sin 3θ)/4.
func bar(a, t, x float64) float64 {
	const k = math.Pi / 0.1
	return 20 + 45*math.Sin(k*x)*math.Exp(-a*k*k*t) - 15*math.Sin(3*k*x)*math.Exp(-9*a*k*k*t)
}

func TestTutorial(t *testing.T) {
	long(t)
	page, err := os.ReadFile(filepath.Join("..", "docs", "tutorial.md"))
	must(t, err)
	var problems []*problem.Problem
	for _, block := range regexp.MustCompile("(?s)```toml(.*?)```").FindAllSubmatch(page, -1) {
		p, err := problem.Parse("tutorial.toml", block[1], nil)
		must(t, err)
		problems = append(problems, p)
	}
	if len(problems) != 2 {
		t.Fatalf("the page has %d problem files, want 2", len(problems))
	}

	forward, inverse := solve(t, problems[0]), solve(t, problems[1])
	if len(forward.Warnings)+len(inverse.Warnings) > 0 {
		t.Fatalf("unwanted warnings: %q, %q", forward.Warnings, inverse.Warnings)
	}
	for _, point := range [][]float64{{2, 0.05}, {30, 0.02}, {120, 0.07}} {
		wantNear(t, fmt.Sprint("T at ", point), at(t, forward.Model, "T", point...), bar(1.2e-5, point[0], point[1]), 1e-5)
	}

	// Gauss-Newton on the exact solution gives the least-squares value and its standard error.
	readings, a, information := problems[1].Data[0], 1e-5, 0.0
	for range 20 {
		pull := 0.0
		information = 0
		for i, time := range readings.Values["t"] {
			slope := (bar(a+1e-10, time, 0.05) - bar(a-1e-10, time, 0.05)) / 2e-10
			pull, information = pull+slope*(readings.Values["T"][i]-bar(a, time, 0.05)), information+slope*slope
		}
		a += pull / information
	}
	stdErr := readings.Sigma / math.Sqrt(information)
	wantNear(t, "a", inverse.Unknowns["a"].Value, a, 0.05*stdErr/a)
	wantNear(t, "its standard error", *inverse.Unknowns["a"].StdErr, stdErr, 0.02)
	if quoted := fmt.Sprintf("%.5e ± %.1e", a, stdErr); !holdsAll(string(page), quoted) {
		t.Errorf("the page does not quote %s", quoted)
	}
}
