//go:build (linux || darwin) && (amd64 || arm64)

package main

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/internal/bench"
	"github.com/jetpinn/jetpinn/internal/cli"
	"github.com/jetpinn/jetpinn/internal/mpi/mpitest"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/study"
)

func TestJetpinnLoadsNoLibrary(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the go command")
	}
	list := exec.Command("go", "list", "-deps", "../jetpinn")
	list.Env = append(os.Environ(), "CGO_ENABLED=0")
	imports, err := list.Output()
	must(t, err)
	if text := string(imports); !strings.Contains(text, "internal/cli") || strings.Contains(text, "purego") || strings.Contains(text, "runtime/cgo") {
		t.Errorf("jetpinn imports:\n%s", text)
	}
}

func TestOtherCommandsRunOnce(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		if got := start(t, l, t.TempDir(), ranks(t, 2, "run --help")).wait(cli.ExitOK).stdout.String(); strings.Count(got, "Usage:") != 1 {
			t.Errorf("want help once:\n%s", got)
		}
	})
}

func TestBenchSharesTheCores(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		var got bench.Result
		j := start(t, l, t.TempDir(), ranks(t, 2, "bench poisson --time 1ms --json"), "GOMAXPROCS=").wait(cli.ExitOK)
		must(t, json.Unmarshal(j.stdout.Bytes(), &got))
		if got.Ranks != 2 || got.Threads > max(1, runtime.NumCPU()/2) || got.Messages != 1 {
			t.Errorf("on %d CPUs: %+v", runtime.NumCPU(), got)
		}
	})
}

func TestEveryOptimiserTrainsAsItDoesAlone(t *testing.T) {
	var stages []string
	for _, optimizer := range []string{"adam", "soap", "lbfgs", "bfgs", "ssbroyden", "lm"} {
		stages = append(stages, `{optimizer="`+optimizer+`",iterations=3}`)
	}
	line := "run decay.toml --json --threads 1 --out out --set train.stages=[" + strings.Join(stages, ",") + "]"
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		dir := newFolder(t)
		if result := start(t, l, dir, ranks(t, 2, line)).wait(cli.ExitOK).result(); len(result.Stages) != len(stages) {
			t.Errorf("the stages are %+v", result.Stages)
		}
		wantSameModel(t, dir, line, 1e-7)
	})
}

// wantSameModel compares the model that a job has written to dir/out with what a lone process makes of the same command line.
func wantSameModel(t *testing.T, dir, line string, tolerance float64) {
	line = strings.NewReplacer("decay.toml", filepath.Join(dir, "decay.toml"), "--out out", "--out "+filepath.Join(dir, "alone")).Replace(line)
	var stderr strings.Builder
	if cli.Run(strings.Fields(line), io.Discard, &stderr, cluster.Alone{}) != cli.ExitOK {
		t.Fatal(stderr.String())
	}
	got, want := weights(t, dir, "out"), weights(t, dir, "alone")
	if !floats.EqualApprox(got, want, tolerance) {
		t.Errorf("the weights are %v, but alone %v", got, want)
	}
}

// weights returns those of all members of the model in a folder of results.
func weights(t *testing.T, dir, out string) (all []float64) {
	model, err := nn.Load(filepath.Join(dir, out, "model.safetensors"))
	must(t, err)
	for _, member := range model.Members {
		all = append(all, member[0].Weights...)
	}
	return all
}

func TestEnsembleIsDealtOut(t *testing.T) {
	const line = "run decay.toml --threads 1 --out out --set train.ensemble=3"
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		dir := newFolder(t)
		start(t, l, dir, ranks(t, 2, line)).wait(cli.ExitOK)
		wantSameModel(t, dir, line, 0)
	})
}

func TestResumingAfterSIGTERMGivesTheSameBits(t *testing.T) {
	const line = "run decay.toml --threads 1 --set train.optimizer=adam --set train.iterations=30 --json --resume --out "
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		dir := newFolder(t)
		j := start(t, l, dir, ranks(t, 2, line+"broken"), holdVariable+"=1").awaitTraining()
		j.signal(1, syscall.SIGTERM)
		j.signal(0, syscall.SIGTERM)
		if j.wait(cli.ExitInterrupted).wantOnce("interrupted"); j.result().Iterations >= 30 {
			t.Errorf("the run was not cut short: %+v", j.result())
		}
		if j = start(t, l, dir, ranks(t, 2, line+"broken")).wait(cli.ExitOK); !strings.Contains(j.stderr.String(), "resuming") {
			t.Errorf("there was no checkpoint:\n%s", &j.stderr)
		}
		start(t, l, dir, ranks(t, 2, line+"whole")).wait(cli.ExitOK)
		if got, want := weights(t, dir, "broken"), weights(t, dir, "whole"); !slices.Equal(got, want) {
			t.Errorf("the weights are %v, but unbroken %v", got, want)
		}
	})
}

func TestStudyIsDealtOut(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		j := start(t, l, newFolder(t), ranks(t, 2, "study decay.toml --seeds 3 --threads 1 --json")).wait(cli.ExitOK)
		var results study.Results
		must(t, json.Unmarshal(j.stdout.Bytes(), &results))
		if len(results.Runs) != 3 {
			t.Fatalf("the runs are %+v", results.Runs)
		}
		for i, run := range results.Runs {
			if run.Seed != i+1 || run.Iterations != 3 {
				t.Errorf("run %d is %+v", i, run)
			}
		}
	})
}
