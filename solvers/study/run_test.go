package study

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/cluster/clustertest"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const decay = `
fields = ["u"]
equations = ["u_t = -k*u"]
unknowns = { k = 0.5 }
domain = { t = [0, 1] }
conditions = { "t = 0" = "u = 1" }
network = { hidden = [4] }
train = { iterations = 4 }

[[data]]
values = { t = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8], u = [0.905, 0.819, 0.741, 0.670, 0.607, 0.549, 0.497, 0.449] }

[[test]]
values = { t = [0.25, 0.9], u = [0.779, 0.407] }
`

// loadText takes a problem's text for its name.
func loadText(text string, overrides ...string) (*problem.Problem, error) {
	return problem.Parse("p.toml", []byte(text), nil, overrides...)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func varying(t *testing.T, seeds int, settings ...string) *Study {
	t.Helper()
	s := &Study{Title: "decay", Problem: decay, Seeds: seeds}
	for _, setting := range settings {
		must(t, s.Vary(setting))
	}
	return s
}

func execute(ctx context.Context, s *Study, dir string, options Options) (*Results, error) {
	options.Load = loadText
	plan, err := s.Plan(ctx, options)
	if err != nil {
		return nil, err
	}
	return plan.Run(ctx, dir)
}

// carryOut runs a study on one thread, and also returns the runs that it trained.
func carryOut(t *testing.T, s *Study, dir string) (results *Results, trained []Run) {
	t.Helper()
	results, err := execute(t.Context(), s, dir, Options{Threads: 1, Progress: func(p Progress) {
		if !p.Reused {
			trained = append(trained, p.Run)
		}
	}})
	must(t, err)
	return results, trained
}

// untimed is the runs as text, without their seconds.
func untimed(t *testing.T, r *Results) string {
	t.Helper()
	text, err := json.Marshal([]any{
		each(r.Runs, func(run Run) Run { run.Seconds = 0; return run }),
		each(r.Cells, func(c Cell) Cell { c.Seconds = Statistics{}; return c }),
	})
	must(t, err)
	return string(text)
}

func TestErrorsAreThoseOfTheSavedModelsAndOfTheirMean(t *testing.T) {
	dir, s := t.TempDir(), varying(t, 3)
	s.ErrorOf = []string{"u"}
	results, _ := carryOut(t, s, dir)
	rms := func(u []float64) float64 { return math.Hypot(u[0]-0.779, u[1]-0.407) / math.Sqrt2 }
	mean := make([]float64, 2)
	for _, run := range results.Runs {
		model, err := nn.Load(filepath.Join(dir, run.Folder, modelFile))
		must(t, err)
		predictor, err := nn.NewPredictor[float64](model)
		must(t, err)
		u := predictor.PredictColumns([][]float64{{0.25, 0.9}})[0]
		mean[0], mean[1] = mean[0]+u[0]/3, mean[1]+u[1]/3
		if math.Abs(float64(run.Error)-rms(u)) > 1e-13 || math.Abs(float64(run.MSE)-rms(u)*rms(u)) > 1e-13 {
			t.Errorf("seed %d has the error %v, want %v", run.Seed, run.Error, rms(u))
		}
		if len(run.Conflict.Opposed) != run.Iterations-1 || run.Unknowns["k"].Value == 0 {
			t.Errorf("seed %d lost its strips or its unknown: %+v", run.Seed, run)
		}
	}
	if got := results.Cells[0].Averaged.Error; math.Abs(float64(got)-rms(mean)) > 1e-13 {
		t.Errorf("the averaged model has the error %v, want %v", got, rms(mean))
	}
}

func TestComparedRunsShareTheirSamplesAndNoise(t *testing.T) {
	s := varying(t, 2, "network.hidden=[3],[5]")
	s.Set = []string{"data.0.sample=4", "data.0.noise=0.5"}
	s.Arms = []Arm{{Name: "a"}, {Name: "b", Problem: decay, Set: append([]string{"train.optimizer=adam"}, s.Set...)}}
	plan, err := s.Plan(t.Context(), Options{Load: loadText})
	must(t, err)
	rows := func(cell, seed int) [2][]float64 {
		_, system, err := plan.compile(t.Context(), cell, seed)
		must(t, err)
		return [2][]float64{system.Data[0].Points[0], system.Data[0].Observed[0].Values}
	}
	for cell := range plan.cells {
		if !reflect.DeepEqual(rows(cell, 2), rows(0, 2)) || reflect.DeepEqual(rows(cell, 1), rows(cell, 2)) {
			t.Errorf("cell %d has %v and %v, and the first %v", cell, rows(cell, 1), rows(cell, 2), rows(0, 2))
		}
	}
}

func TestAStudyGrowsWithoutRepeatingARun(t *testing.T) {
	dir := t.TempDir()
	first, trained := carryOut(t, varying(t, 2, "data.0.noise=0,0.0,0.1"), dir)
	if seeds := each(trained, func(r Run) int { return r.Seed }); !slices.Equal(seeds, []int{1, 1, 2, 2}) || len(first.Runs) != 6 {
		t.Errorf("trained the seeds %v for %d rows", seeds, len(first.Runs))
	}
	s := varying(t, 3, "data.0.noise=0.2,0.1")
	if _, trained = carryOut(t, s, dir); len(trained) != 4 {
		t.Errorf("a new value and a new seed took %d runs", len(trained))
	}

	s.Force = []string{"test.0.values.u=[5, 5]"}
	rescored, trained := carryOut(t, s, dir)
	if len(trained) != 0 || rescored.Runs[0].Error < 10 {
		t.Errorf("another truth took %d runs, and gave the error %v", len(trained), rescored.Runs[0].Error)
	}
	s.Time = time.Hour
	if _, trained = carryOut(t, s, dir); len(trained) != 6 {
		t.Errorf("another budget took %d runs", len(trained))
	}
}

func TestAnInterruptedStudyGoesOnWithTheSameThreads(t *testing.T) {
	s, dir := varying(t, 3, "network.hidden=[3],[5]"), t.TempDir()
	whole, err := execute(t.Context(), s, dir, Options{Threads: 2})
	must(t, err)
	// The one run that is left could have both threads.
	last := filepath.Join(dir, whole.Runs[5].Folder, recordFile)
	must(t, os.Remove(last))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := execute(ctx, s, dir, Options{Threads: 1, Progress: func(Progress) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	resumed, err := execute(t.Context(), s, dir, Options{Threads: 2})
	must(t, err)
	text, err := os.ReadFile(last)
	must(t, err)
	r, err := finished{Record: text}.unpack()
	must(t, err)
	if r.Threads != 1 || untimed(t, resumed) != untimed(t, whole) {
		t.Errorf("with %d threads, got\n%s\nwant\n%s", r.Threads, untimed(t, resumed), untimed(t, whole))
	}
}

func TestAnotherRunsFolderIsNeitherReusedNorOverwritten(t *testing.T) {
	s, dir := varying(t, 2), t.TempDir()
	results, _ := carryOut(t, s, dir)
	second, err := os.ReadFile(filepath.Join(dir, results.Runs[1].Folder, recordFile))
	must(t, err)
	first := filepath.Join(dir, results.Runs[0].Folder, recordFile)
	for text, want := range map[string]string{string(second): "train.seed was 2, and is now 1", "{}": "no result", "{": "JSON"} {
		must(t, os.WriteFile(first, []byte(text), 0o666))
		if _, err := execute(t.Context(), s, dir, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if after, _ := os.ReadFile(first); string(after) != text {
			t.Error("the record was overwritten")
		}
	}
}

func withFailures(t *testing.T) *Study {
	t.Helper()
	s := varying(t, 2)
	s.Arms = []Arm{
		{Name: "sound"},
		{Name: "undefined", Set: []string{"equations.0=u_t = log(-1 - u^2) + k"}},
		{Name: "diverging", Set: []string{"train.optimizer=adam", "train.learning_rate=10", "train.iterations=50", "equations.0=u_t = exp(u^4) - k"}},
	}
	return s
}

func TestAFailedRunIsARow(t *testing.T) {
	dir := t.TempDir()
	results, _ := carryOut(t, withFailures(t), dir)
	if failed := each(results.Arms, func(a Total) int { return a.Failed }); !slices.Equal(failed, []int{0, 2, 2}) {
		t.Fatalf("failures %v in %s", failed, untimed(t, results))
	}
	if run := results.Runs[4]; run.Stop != "failed" || !strings.Contains(run.Failure, "learning_rate") || run.Error.Known() {
		t.Errorf("got %+v", run)
	}
	if again, trained := carryOut(t, withFailures(t), dir); len(trained) > 0 || untimed(t, again) != untimed(t, results) {
		t.Errorf("trained %v again", trained)
	}
}

func TestRanksShareTheRunsAndAllGetTheTable(t *testing.T) {
	s := withFailures(t)
	alone, _ := carryOut(t, s, t.TempDir())
	dirs := []string{t.TempDir(), t.TempDir()} // Ranks need not share a disk.
	results, errs, counts := make([]*Results, 2), make([]error, 2), make([]int, 2)
	clustertest.Run(2, func(c cluster.Cluster) {
		i := c.Rank()
		results[i], errs[i] = execute(t.Context(), s, dirs[i], Options{Threads: 1, Cluster: c, Progress: func(Progress) { counts[i]++ }})
	})
	must(t, errors.Join(errs...))
	for i, r := range results {
		if counts[i] != 3 || untimed(t, r) != untimed(t, alone) {
			t.Errorf("rank %d made %d runs, and got\n%s\nwant\n%s", i, counts[i], untimed(t, r), untimed(t, alone))
		}
	}
}
