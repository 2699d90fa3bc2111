package main

import (
	"math"
	"testing"
)

func worstMiss(got profiles, want func(frame, i int) float64) (worst float64) {
	for frame, profile := range got {
		for i, c := range profile {
			worst = max(worst, math.Abs(c-want(frame, i)))
		}
	}
	return worst
}

func TestLogisticGrowth(t *testing.T) {
	const start = 2e-4
	law := wells[0].trueLaw()
	miss := worstMiss(law.solve(func(float64) float64 { return start }, stripIntervals), func(frame, _ int) float64 {
		return law.r / (law.b + (law.r/start-law.b)*math.Exp(-law.r*frameGap*float64(frame)))
	})
	if !(miss < 1e-9*start) {
		t.Errorf("off by %g", miss)
	}
}

func TestDecayingCosine(t *testing.T) {
	const k, dx = 5 * math.Pi / wellWidth, stripWidth / stripIntervals
	law := fisherKPP{d: 900}
	miss := worstMiss(law.solve(func(x float64) float64 { return math.Cos(k * x) }, stripIntervals), func(frame, i int) float64 {
		return math.Exp(-law.d*k*k*frameGap*float64(frame)) * math.Cos(k*stripCentre(i))
	})
	// The differences lower the rate by the fraction (k dx)²/12, and s exp(−s) is at most 1/e.
	if bound := k * dx * k * dx / 12 / math.E; !(miss < bound) {
		t.Errorf("off by %g, more than %g", miss, bound)
	}
}

func TestCellGridIsFineEnough(t *testing.T) {
	w := wells[len(wells)-1] // the sharpest scratch
	fine := w.trueLaw().solve(w.initial, 2*stripIntervals)
	miss := worstMiss(w.trueLaw().solve(w.initial, stripIntervals), func(frame, i int) float64 { return fine[frame][i] })
	if !(miss < 1e-4*w.level[0]) {
		t.Errorf("halving the spacing moves the density by %g", miss)
	}
}

func TestCountsHavePoissonScatter(t *testing.T) {
	a := runAssay()
	var chiSquare float64
	for k := range wells {
		for frame, profile := range a.truth[k] {
			for i, c := range profile {
				miss := a.counted[k][frame][i] - c
				chiSquare += miss * miss / c * replicates * countedArea
			}
		}
	}
	if n := float64(len(wells) * frames * strips); !(math.Abs(chiSquare-n) < 3*math.Sqrt(2*n)) {
		t.Errorf("chi-square is %g for %g counts", chiSquare, n)
	}
}
