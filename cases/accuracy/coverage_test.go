//go:build accuracy

package accuracy

import (
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// TestCoverage counts the repeats of a noisy decay in which two standard errors cover its true rate. Each has a seed
// of its own, and -scale lowers their number.
func TestCoverage(t *testing.T) {
	const rate, noise = 1.5, 0.02
	repeats := max(1, int(100*min(1, *scale)))
	for name, sigma := range map[string]float64{"stated-noise": noise, "unstated-noise": 0} {
		t.Run(name, func(t *testing.T) {
			misses := make([]float64, repeats) // in standard errors
			var group sync.WaitGroup
			for worker := range *threads {
				group.Go(func() {
					for i := worker; i < repeats; i += *threads {
						result, err := solvers.Solve(t.Context(), decay(rate, noise, sigma, uint64(i+1)), solvers.Options{Threads: 1})
						if err != nil || result.Unknowns["k"].StdErr == nil {
							t.Errorf("seed %d gave no standard error: %v", i+1, err)
							return
						}
						misses[i] = (result.Unknowns["k"].Value - rate) / *result.Unknowns["k"].StdErr
					}
				})
			}
			group.Wait()
			covered := floats.Count(func(miss float64) bool { return math.Abs(miss) <= 2 }, misses)
			t.Logf("covered in %d of %d repeats, target about 95 %%; the RMS miss is %.2f standard errors", covered, repeats, floats.Norm(misses, 2)/math.Sqrt(float64(repeats)))
			if right := (distuv.Binomial{N: float64(repeats), P: 0.95}); right.CDF(float64(covered)) < 0.01 || right.Survival(float64(covered-1)) < 0.01 {
				t.Error("MISSED: right standard errors would do that less than once in 100 tries")
			}
		})
	}
}

func decay(rate, noise, sigma float64, seed uint64) *problem.Problem {
	random := rand.New(rand.NewPCG(seed, 0))
	times, values := floats.Span(make([]float64, 40), 0, 2), []float64(nil)
	for _, t := range times {
		values = append(values, math.Exp(-rate*t)+noise*random.NormFloat64())
	}
	return &problem.Problem{
		Fields:    []string{"u"},
		Equations: problem.Everywhere("u_t = -k*u"),
		Unknowns:  []problem.Unknown{{Name: "k", Start: 0.5}},
		Domain:    problem.Domain{Coordinates: []problem.Range{{Name: "t", Min: 0, Max: 2}}},
		Data:      []problem.Data{{Values: map[string][]float64{"t": times, "u": values}, Sigma: sigma}},
		Train:     problem.Train{Seed: seed},
	}
}
