package main

import (
	"io"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/nn"
)

func TestModelIsKovasznayFlow(t *testing.T) {
	model, err := nn.Decode(modelFile)
	if err != nil {
		t.Fatal(err)
	}
	predictor, err := nn.NewPredictor[float64](model, slices.Concat(expressions, []string{"nu"})...)
	if err != nil {
		t.Fatal(err)
	}
	const x, y, k = 0.3, 0.2, 2 * math.Pi
	got := make([]float64, predictor.Outputs())
	predictor.Predict(got, []float64{x, y})
	half := 0.5 / got[len(expressions)] // of the Reynolds number
	rate := half - math.Hypot(half, k)
	decay := math.Exp(rate * x)
	sin, cos := math.Sincos(k * y)
	for i, want := range []float64{1 - decay*cos, rate / k * decay * sin, (rate*rate/k - k) * decay * sin, -rate * decay * decay, 0} {
		if math.Abs(got[i]-want) > 1e-4 {
			t.Errorf("%s is %v, want %v", expressions[i], got[i], want)
		}
	}
}

func TestSummary(t *testing.T) {
	latencies := make([]time.Duration, 1000)
	for i := range latencies {
		latencies[i] = time.Duration(1000 - i)
	}
	const want = "median 500ns 99th 990ns 99.9th 999ns slowest 1µs late 100 of 1000, beyond 900ns"
	if got := strings.Join(strings.Fields(summary(latencies, 900)), " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRun(t *testing.T) {
	for _, garbage := range []bool{false, true} {
		var out strings.Builder
		if err := run(&out, 100, time.Hour, garbage); err != nil || !strings.Contains(out.String(), " 0 of 100,") {
			t.Errorf("garbage %v: printed %q, with error %v", garbage, out.String(), err)
		}
	}
	if run(io.Discard, 0, time.Second, false) == nil || run(io.Discard, 1, 0, false) == nil {
		t.Error("no calls, or no time, is accepted")
	}
}

func TestLinksLittle(t *testing.T) {
	list, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	const ours = "github.com/jetpinn/jetpinn/"
	imports := strings.Fields(string(list))
	if !slices.Contains(imports, ours+"nn") {
		t.Fatalf("go list gave %v", imports)
	}
	for _, path := range imports {
		for _, unwanted := range []string{ours + "cmd", ours + "internal/cli", ours + "solvers", ours + "internal/report", "kong", "mpb", "toml", "gonum", "image"} {
			if strings.Contains(path, unwanted) {
				t.Errorf("the example links %s", path)
			}
		}
	}
}
