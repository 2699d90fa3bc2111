package bench

import (
	"math"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/cluster/clustertest"
)

// The sizes are those of the networks and points in bench/peers/workloads.py.
func TestWorkloadsHaveThePeersSizes(t *testing.T) {
	const mlp, resnet = 4*100 + 4*101*100 + 101*3, 4*20 + 63*21*20 + 21*3
	for name, want := range map[string][3]int{
		"poisson": {65, 4000, 4000}, "kovasznay": {419, 8000, 8000}, "burgers": {3021, 10000, 100},
		"cylinder-mlp": {mlp, 6400, 256}, "adam-cylinder-mlp": {mlp, 6400, 256},
		"cylinder-fpde": {mlp, 256, 256}, "cylinder-resnet": {resnet, 256, 256},
		"lm-poisson": {65, 4000, 4000}, "lm-kovasznay": {419, 8000, 8000},
	} {
		w, err := Find(name)
		if err != nil {
			t.Fatal(err)
		}
		b, _, err := w.start(cluster.Alone{}, 1)
		if err != nil {
			t.Fatal(err)
		}
		points := b.Points()
		if got := [3]int{len(weightsOf(b)), len(points[0][0]), len(points[1][0])}; got != want || len(points) != 2 {
			t.Errorf("%s has %d terms, and weights and points %v; want %v", name, len(points), got, want)
		}
		b.Close()
	}
}

func TestSerialFractionNeedsOneThread(t *testing.T) {
	w, err := Find("poisson")
	if err != nil {
		t.Fatal(err)
	}
	for threads := 1; threads <= 2; threads++ {
		r, err := w.Measure(cluster.Alone{}, threads, time.Millisecond)
		if err != nil {
			t.Fatal(err)
		}
		if (r.SerialFraction > 0) != (threads == 1) || r.SerialFraction >= 1 {
			t.Errorf("on %d threads the serial fraction is %v", threads, r.SerialFraction)
		}
	}
}

func TestRanksStopTogetherAndCountMessages(t *testing.T) {
	w, err := Find("poisson")
	if err != nil {
		t.Fatal(err)
	}
	clustertest.Run(2, func(ranks cluster.Cluster) {
		// Rank 1 would go on for an hour by its own clock.
		r, err := w.Measure(ranks, 1, time.Millisecond+time.Duration(ranks.Rank())*time.Hour)
		const weights, residuals = 65, 2
		if err != nil || r.Ranks != 2 || r.Messages != 1 || r.MessageBytes != 8*(weights+residuals) || r.MessageMS <= 0 {
			t.Errorf("rank %d measures %+v, %v", ranks.Rank(), r, err)
		}
	})
}

func TestOperationsAreCounted(t *testing.T) {
	const layers = 2 * (2*16 + 16*1) // of 2-16-1, for one channel
	for name, want := range map[string]float64{"poisson": 3 * layers * (4*4000 + 4000), "predict-kovasznay": 2 * (2*16 + 16*16 + 16*2)} {
		w, err := Find(name)
		if err != nil {
			t.Fatal(err)
		}
		r, err := w.Measure(cluster.Alone{}, 2, time.Millisecond)
		if err != nil {
			t.Fatal(err)
		}
		got := r.GFLOPS * 1e6 * r.StepMS
		if r.PointsPerS > 0 {
			got = r.GFLOPS * 1e9 / r.PointsPerS
		}
		if !(math.Abs(got/want-1) < 1e-12 && r.PeakShare > 0) {
			t.Errorf("%s counts %v operations, want %v: %+v", name, got, want, r)
		}
	}
}
