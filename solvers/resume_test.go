package solvers_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// noisyDecay has an equation, a condition, noisy data and an unknown.
var noisyDecay = []string{
	"domain.t=[0, 2]", "equations=u_t = -k*u", `conditions."t = 0"=u = 1`, "unknowns.k=0.5",
	"data.0.values={t=[0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.8, 2.0], u=[0.83, 0.66, 0.56, 0.44, 0.38, 0.29, 0.25, 0.21, 0.16, 0.14]}",
}

// solveFor interrupts a run after that many iterations of its own, unless it has ended by then.
func solveFor(t *testing.T, p *problem.Problem, options solvers.Options, iterations int) (*solvers.Result, error) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options.Progress = func(solvers.Progress) {
		if iterations--; iterations == 0 {
			cancel()
		}
	}
	return solvers.Solve(ctx, p, options)
}

func sameModel(t *testing.T, got, want *solvers.Result) {
	t.Helper()
	a, err := got.Model.Encode()
	must(t, err)
	b, err := want.Model.Encode()
	must(t, err)
	if !bytes.Equal(a, b) || got.Iterations != want.Iterations || got.Stop != want.Stop || !slices.Equal(got.Warnings, want.Warnings) {
		t.Errorf("the models differ: loss %g after %d iterations (%s, %q), want %g after %d (%s, %q)",
			got.Loss, got.Iterations, got.Stop, got.Warnings, want.Loss, want.Iterations, want.Stop, want.Warnings)
	}
}

func TestResumingGivesTheSameBits(t *testing.T) {
	long(t)
	decay := func(settings ...string) *problem.Problem { return state(t, slices.Concat(noisyDecay, settings)...) }
	with := func(optimizer string, settings ...string) *problem.Problem {
		return decay(append(settings, "train.optimizer="+optimizer, "train.iterations=60", "network.hidden=[6, 6]", "train.data_batch=4")...)
	}
	for name, p := range map[string]*problem.Problem{
		"growth":     load(t, "poisson", "train.tolerance=1e-6"),
		"windows":    state(t, "domain.t=[0, 60]", "equations=u_tt = -u", `conditions."t = 0"=["u = 1", "u_t = 0"]`, "train.tolerance=1e-4"),
		"balance":    decay("train.effort=0.1"),
		"adam":       with("adam"),
		"soap":       with("soap", "train.precision=float32"),
		"bfgs":       with("bfgs", "train.square_root=true", "train.restarts=2"),
		"ssbroyden":  with("ssbroyden", "train.iterations=300"),
		"lbfgs":      with("lbfgs"),
		"lagrangian": with("lm", "train.lagrangian_step=100", "train.lagrangian_rounds=2"),
		"ensemble":   with("adam", "train.ensemble=3", "train.spread_rounds=1"),
		"spacing":    with("adam", "filter.spacing.t=auto"),
	} {
		t.Run(name, func(t *testing.T) {
			unbroken := solve(t, p)
			options, breaks := solvers.Options{Threads: 1, Checkpoints: t.TempDir()}, 0
			for ; ; breaks++ {
				result, err := solveFor(t, p, options, 1+unbroken.Iterations/7)
				if errors.Is(err, context.Canceled) && breaks < 100 {
					continue
				}
				must(t, err)
				sameModel(t, result, unbroken)
				if !slices.EqualFunc(result.History, unbroken.History, func(a, b solvers.Record) bool { return a.Loss == b.Loss }) {
					t.Error("the histories differ")
				}
				if unbroken.Conflict != nil && result.Conflict.Cost != unbroken.Conflict.Cost {
					t.Errorf("the conflict cost is %g, want %g", result.Conflict.Cost, unbroken.Conflict.Cost)
				}
				break
			}
			if breaks < 5 {
				t.Errorf("the run was broken only %d times", breaks)
			}
			again, err := solveFor(t, p, options, 1) // A finished run takes no step.
			must(t, err)
			sameModel(t, again, unbroken)
		})
	}
}

func TestResumingRefusesAChange(t *testing.T) {
	base := append(slices.Clone(noisyDecay), "train.iterations=3")
	options := solvers.Options{Threads: 1, Checkpoints: t.TempDir()}
	solveWith(t, state(t, base...), options)
	for change, want := range map[string]string{
		"train.seed=2":          "train.seed was not set, and is now 2",
		"train.iterations=4":    "train.iterations was 3, and is now 4",
		"equations=u_t = k*u":   "u_t = k*u",
		"domain.t=[0, 3]":       "domain",
		"data.0.values.u.0=0.9": "the table of data.0",
		"weights.data=0":        "weights.data",
	} {
		if _, err := solvers.Solve(t.Context(), state(t, append(base, change)...), options); !errors.Is(err, solvers.ErrResume) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want it to name %q", change, err, want)
		}
	}
	solveWith(t, state(t, append(base, "title=Another name", "exact.u=exp(-t)")...), options)

	timed := options
	timed.Time = time.Second
	if _, err := solvers.Solve(t.Context(), state(t, base...), timed); !errors.Is(err, solvers.ErrResume) {
		t.Errorf("with a time: got %v", err)
	}
}

func TestResumingRefusesDamage(t *testing.T) {
	p, options := state(t, append(slices.Clone(noisyDecay), "train.iterations=3")...), solvers.Options{Threads: 1, Checkpoints: t.TempDir()}
	solveWith(t, p, options)
	for _, c := range []struct {
		file, want string
		damage     func([]byte) []byte
	}{
		{"run.journal", "damaged", func(b []byte) []byte { return b[:len(b)/2] }},
		{"run.journal", "damaged", func([]byte) []byte { return nil }},
		{"run.journal", "damaged", func(b []byte) []byte { b[len(b)/2]++; return b }},
		{"problem.json", "damaged", func(b []byte) []byte { return b[:len(b)/2] }},
		{"problem.json", "upgrade", func(b []byte) []byte { return bytes.Replace(b, []byte(`"version": 1`), []byte(`"version": 2`), 1) }},
	} {
		path := filepath.Join(options.Checkpoints, c.file)
		whole, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, c.damage(slices.Clone(whole)), 0o666))
		if _, err := solvers.Solve(t.Context(), p, options); !errors.Is(err, solvers.ErrResume) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.file, err, c.want)
		}
		must(t, os.WriteFile(path, whole, 0o666))
	}
}

var writeCheckpoints = flag.Bool("write-checkpoints", false, "write the kept checkpoints that are missing")

// Checkpoints that a release has written must be followed to their end by every later one.
func TestKeptCheckpointsResume(t *testing.T) {
	for _, optimizer := range []string{"auto", "adam", "soap", "ssbroyden", "lbfgs"} {
		const before = 14
		p := state(t, append(slices.Clone(noisyDecay), "train.optimizer="+optimizer, "network.hidden=[4]", "train.effort=0.01", "train.batch=16")...)
		kept, options := filepath.Join("testdata", "checkpoints-v1", optimizer), solvers.Options{Threads: 1, Checkpoints: t.TempDir()}
		if _, err := os.Stat(kept); err != nil && *writeCheckpoints {
			if _, err := solveFor(t, p, solvers.Options{Threads: 1, Checkpoints: kept}, before); !errors.Is(err, context.Canceled) {
				t.Fatal(optimizer, err)
			}
		}
		must(t, os.CopyFS(options.Checkpoints, os.DirFS(kept)))
		result, err := solveFor(t, p, options, 1)
		if !errors.Is(err, context.Canceled) {
			t.Fatal(optimizer, err)
		}
		if result.Iterations != before+1 || slices.ContainsFunc(result.Warnings, func(w string) bool { return strings.Contains(w, "checkpoint") }) {
			t.Errorf("%s: one step led to iteration %d, with warnings %q", optimizer, result.Iterations, result.Warnings)
		}
	}
}
