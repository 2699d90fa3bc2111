//go:build accuracy

package accuracy

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/jetpinn/jetpinn/cases"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

var (
	scale   = flag.Float64("scale", 1, "multiply every time budget by this; below 1, a run that has none gets that share of a minute")
	threads = flag.Int("threads", 2, "the workers of each run")
	seeds   []uint64
)

func init() {
	flag.Func("seeds", "the seeds of every check, as in 1,2,3, in place of its own", func(list string) error {
		for text := range strings.SplitSeq(list, ",") {
			seed, err := strconv.ParseUint(text, 10, 64)
			if err != nil {
				return err
			}
			seeds = append(seeds, seed)
		}
		return nil
	})
}

// check is a problem that is solved once for each seed.
type check struct {
	name    string
	problem source
	time    time.Duration // 0 leaves the end of the run to the defaults
	// seeds counts from seed 1. The median over them must meet each target or, if every is set, the worst.
	seeds int
	every bool
	// data is the folder, among the shared data, that stands in for the problem's downloads.
	data    string
	figures []figure
}

type source func(*testing.T) *problem.Problem

// figure is something measured of a run, for which less is better.
type figure struct {
	name   string
	target float64 // 0 if it is only reported
	of     func(run) float64
}

type run struct {
	*solvers.Result
	t     *testing.T
	check check
}

func (c check) run(t *testing.T) {
	chosen := slices.Clone(seeds)
	for seed := 1; seeds == nil && seed <= c.seeds; seed++ {
		chosen = append(chosen, uint64(seed))
	}
	values := make([][]float64, len(c.figures))
	for _, seed := range chosen {
		r := c.solve(t, seed)
		for i, f := range c.figures {
			values[i] = append(values[i], f.of(r))
		}
	}
	for i, f := range c.figures {
		sorted := slices.Sorted(slices.Values(values[i]))
		pooling, value := "median", stat.Mean(sorted[(len(sorted)-1)/2:len(sorted)/2+1], nil)
		if c.every {
			pooling, value = "worst", slices.Max(sorted)
		}
		switch {
		case f.target == 0:
			t.Logf("reported  %s: %.3g (%s of %.3g)", f.name, value, pooling, values[i])
		case value <= f.target:
			t.Logf("met       %s: %.3g, target %.3g (%s of %.3g)", f.name, value, f.target, pooling, values[i])
		default:
			t.Errorf("MISSED    %s: %.3g, target %.3g (%s of %.3g)", f.name, value, f.target, pooling, values[i])
		}
	}
}

func (c check) solve(t *testing.T, seed uint64) run {
	options := solvers.Options{Threads: *threads, Time: c.time}
	if *scale < 1 {
		options.Time = cmp.Or(c.time, time.Minute)
	}
	options.Time = time.Duration(*scale * float64(options.Time))
	if c.data != "" {
		options.DataDir = shared(t, c.data)
	}
	p := c.problem(t)
	p.Train.Seed = seed
	result, err := solvers.Solve(t.Context(), p, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("seed %d: %.1f s, %d iterations, %d weights, %d warnings; %s", seed, result.Seconds, result.Iterations, result.Weights, len(result.Warnings), result.Stop)
	return run{result, t, c}
}

// shared returns the path of third-party data, or skips the test.
func shared(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("..", "..", "..", "shared", "data", name))
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		t.Skipf("needs third-party data: %v", err)
	}
	return path
}

func builtIn(name string, overrides ...string) source {
	return func(t *testing.T) *problem.Problem {
		p, err := cases.Load(name, overrides...)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
}

// with returns the source of a problem that is changed once it is read.
func (s source) with(change func(*testing.T, *problem.Problem)) source {
	return func(t *testing.T) *problem.Problem {
		p := s(t)
		change(t, p)
		return p
	}
}

// against scores the problem on tables from a file of the shared data: the whole file, unless some are given.
func (s source) against(file string, tests ...problem.Data) source {
	if tests == nil {
		tests = []problem.Data{{}}
	}
	return s.with(func(t *testing.T, p *problem.Problem) {
		p.Tests = slices.Clone(tests)
		for i := range p.Tests {
			p.Tests[i].File = shared(t, file)
		}
	})
}

func (r run) score(field string) solvers.Score {
	score, ok := r.Errors[field]
	if !ok {
		r.t.Fatalf("%s was not scored", field)
	}
	return score
}

// relative returns the figures of the fields' relative L2 errors.
func relative(target float64, fields ...string) (figures []figure) {
	for _, field := range fields {
		figures = append(figures, figure{"relative L2 error of " + field, target, func(r run) float64 { return r.score(field).RelL2 }})
	}
	return figures
}

// rms returns the figure of the sum of the fields' RMS errors.
func rms(target float64, fields ...string) []figure {
	return []figure{{"RMS error of " + strings.Join(fields, " + "), target, func(r run) (sum float64) {
		for _, field := range fields {
			sum += r.score(field).RMS
		}
		return sum
	}}}
}

// meanSquare returns the figure of the mean squared error over all fields.
func meanSquare(target float64) []figure {
	return []figure{{"mean squared error", target, func(r run) float64 { return r.MSE }}}
}
