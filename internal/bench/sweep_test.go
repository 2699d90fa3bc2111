package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// timeStep reports the quickest loss and gradient on one thread, which other work on the machine moves least.
func timeStep(b *testing.B, w Workload) {
	run, precision, err := w.start(cluster.Alone{}, 1)
	if err != nil {
		b.Fatal(err)
	}
	defer run.Close()
	gradient, before, least := weightsOf(run), run.Flops(), math.Inf(1)
	for b.Loop() {
		least = min(least, seconds(func() { run.Gradient(gradient) }))
	}
	rate := (run.Flops() - before) / float64(b.N) / least / 1e9
	b.ReportMetric(1e9*least, "ns/op")
	b.ReportMetric(rate, "GFLOP/s")
	b.ReportMetric(100*rate/newMeter(cluster.Alone{}, 1, 50*time.Millisecond).peak(precision), "%peak")
}

func BenchmarkSteps(b *testing.B) {
	for _, w := range Workloads {
		if !strings.HasPrefix(w.Name, "lm-") && !strings.HasPrefix(w.Name, "adam-") && !strings.HasPrefix(w.Name, "predict-") {
			b.Run(w.Name, func(b *testing.B) { timeStep(b, w) })
		}
	}
}

// BenchmarkSweep looks for cliffs among shapes that nobody tuned.
func BenchmarkSweep(b *testing.B) {
	for _, precision := range []string{"float32", "float64"} {
		vary := func(name string, overrides ...string) {
			w := Workload{load: problem.Load, problem: "testdata/sweep.toml", overrides: append(overrides, "train.precision="+precision)}
			b.Run(precision+"/"+name, func(b *testing.B) { timeStep(b, w) })
		}
		hidden := func(width, depth int) string {
			return "network.hidden=[" + strings.Join(slices.Repeat([]string{fmt.Sprint(width)}, depth), ", ") + "]"
		}
		equation := func(text string) string { return fmt.Sprintf("equations=[%q]", text) }
		for _, width := range []int{7, 10, 13, 32, 33, 50, 130, 256, 512} {
			vary(fmt.Sprint("width=", width), hidden(width, 4), fmt.Sprint("train.points=", 64*min(32, 1024/width)))
		}
		for _, depth := range []int{1, 2, 3, 6, 8, 12} {
			vary(fmt.Sprint("depth=", depth), hidden(32, depth))
		}
		for _, activation := range []string{"sigmoid", "swish", "sin"} {
			vary("activation="+activation, "network.activation="+activation)
		}
		for _, points := range []int{100, 10_000, 100_000, 1_000_000} {
			vary(fmt.Sprint("points=", points), fmt.Sprint("train.points=", points))
		}
		for i, left := range []string{"u_x + u_y", "u_xx + u_xy + y*u_yy", "u_y + u*u_x + u_xxx", "lap(lap(u))"} {
			vary(fmt.Sprint("order=", i+1), equation(left+" = 1"))
		}
		vary("residual=elementary", equation("d(exp(sin(u))*u_x, x) + log(2 + cos(u_y))*u_yy + tanh(u*u_x)/sqrt(1 + u_y^2) = exp(-u^2)*cos(x*u)"))
		vary("residual=special", equation("lap(u) + sinh(u) + cosh(u_x) + atan(u_y) + erf(u) + tan(u/9) + (1 + u^2)^0.3 = atan2(u, 2 + x)"))
		for _, points := range []int{3, 5, 9} {
			vary(fmt.Sprint("filter=", points), "filter.spacing={x=0.01, y=0.01}", fmt.Sprint("filter.points=", points), "train.points=128")
		}
	}
}
