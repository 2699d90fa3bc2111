package cli

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/cluster/clustertest"
	"github.com/jetpinn/jetpinn/solvers/study"
)

const (
	untrueDecay = `
fields = ["u"]
equations = ["u_t = -u"]
domain = { t = [0, 1] }
conditions = { "t = 0" = "u = 1" }
network = { hidden = [4] }
train = { iterations = 5 }
`
	studiedDecay = untrueDecay + `exact = { u = "exp(-t)" }`
)

// untimedTable reads a CSV file without its columns of seconds.
func untimedTable(t *testing.T, path string) string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(t, path))).ReadAll()
	must(t, err)
	var text strings.Builder
	for _, row := range rows {
		for j, cell := range row {
			if !strings.HasPrefix(rows[0][j], "seconds") {
				text.WriteString(cell + ";")
			}
		}
	}
	return text.String()
}

func TestStudyWritesItsTablesAndKeepsEarlierOnes(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": studiedDecay})
	const dir = "results/decay-study"
	args := []string{"study", "decay.toml", "--vary", "network.hidden=[3, 3],[4]", "--seeds", "2"}
	stdout, stderr := jetpinn(t, ExitOK, args...)
	wantText(t, stdout, "[3, 3]", "averaged model", "tau", filepath.FromSlash(dir))
	wantText(t, stderr, "run 4 of 4  network.hidden=[4], seed 2")
	files := []string{"report.html", "runs", "runs.csv", "study.json", "summary.csv"}
	wantEntries(t, dir, files...)

	stdout, stderr = jetpinn(t, ExitOK, append(args, "--json")...)
	wantEntries(t, dir, files...)
	var results study.Results
	must(t, json.Unmarshal([]byte(stdout), &results))
	if stdout != read(t, dir+"/study.json") || len(results.Runs) != 4 || strings.Count(stderr, "finished earlier") != 4 {
		t.Errorf("run again, it printed\n%s%s", stdout, stderr)
	}
	wantEntries(t, filepath.Join(dir, results.Runs[0].Folder), "model.safetensors", "record.json")

	earlier := read(t, dir+"/runs.csv")
	_, stderr = jetpinn(t, ExitOK, "study", "decay.toml")
	if wantText(t, stderr, "moved study.json"); read(t, dir+"/previous/1/runs.csv") != earlier {
		t.Error("the earlier table was not kept")
	}
}

func TestStudyFileFindsItsProblemsBesideItOrAmongTheCases(t *testing.T) {
	workIn(t, map[string]string{"in/decay.toml": untrueDecay, "in/s.toml": `
problem = "decay.toml"
size = "quick"
arms = [{ name = "mine" }, { name = "theirs", problem = "spring", set = ["train.iterations=2"] }]
sizes.quick = {}`})
	stdout, stderr := jetpinn(t, ExitOK, "study", "in/s.toml")
	wantText(t, stdout, "theirs", "geometric mean", "s-quick")
	wantText(t, stderr, "quick size")
	stdout, _ = jetpinn(t, ExitOK, "study", "in/s.toml", "--arm", "mine")
	if wantText(t, stdout, "no truth", "loss"); strings.Contains(stdout, "theirs") {
		t.Error(stdout)
	}
	stdout, stderr = jetpinn(t, ExitFailed, "study", "in/decay.toml", "--set", "equations.0=u_t = log(-1 - u^2)")
	wantText(t, stdout+stderr, "Failed, and left out", "every run failed")
}

func TestStudyMistakesStopItBeforeAnyTraining(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": studiedDecay, "s.toml": `problem = "decai.toml"`})
	for line, want := range map[string]string{
		"decay.toml --vary network.activation=tanh,tnah": "in the cell network.activation=tnah",
		"decay.toml --vary train.point=1,2":              "points",
		"decay.toml --vary train.points":                 "KEY=A,B,C",
		"decay.toml --vary a=1 --vary a=2":               "twice",
		"decay.toml --vary train.seed=1,2":               "number of seeds",
		"decay.toml --seeds 0":                           "--seeds",
		"decay.toml --seeds 9223372036854775807":         "limit",
		"decay.toml --time 0s":                           "--time",
		"decay.toml --data nowhere":                      "nowhere",
		"decay.toml --size full":                         "only a study",
		"decay.toml --arm a":                             "no arms",
		"s.toml":                                         `did you mean "decay.toml"?`,
		".":                                              "folder",
		"poisson-size":                                   `did you mean "poisson-sizes"?`,
		"poisson-sizes --size huge":                      "only full, quick",
		"poisson-sizes --vary layers=9":                  "no level",
		"poisson-sizes --set train.points=9":             "both set and varied",
		"poisson-corners --arm corner":                   "only plain, corners",
	} {
		stdout, stderr := jetpinn(t, ExitBadInput, strings.Fields("study "+line)...)
		if wantText(t, stderr, want); stdout != "" {
			t.Errorf("%s printed %q", line, stdout)
		}
	}
	wantEntries(t, ".", "decay.toml", "s.toml")
}

func TestBuiltInStudyIsListedAndCanBeCopiedOut(t *testing.T) {
	workIn(t, nil)
	stdout, _ := jetpinn(t, ExitOK, "cases")
	wantText(t, stdout, "poisson-sizes")
	_, stderr := jetpinn(t, ExitOK, "init", "poisson-sizes", "mine")
	wantText(t, stderr, "jetpinn study")
	small := []string{"--vary", "layers=2", "--vary", "points=30", "--set", "train.iterations=2"}
	jetpinn(t, ExitOK, append([]string{"study", "poisson-sizes"}, small...)...)
	_, stderr = jetpinn(t, ExitOK, append([]string{"study", "mine/poisson-sizes.toml"}, small...)...)
	wantText(t, stderr, "layers=2, points=30", "finished earlier")
}

func TestStudyOnTwoRanks(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": studiedDecay})
	args := []string{"study", "decay.toml", "--seeds", "3", "--threads", "1", "--out"}
	jetpinn(t, ExitOK, append(args, "alone")...)
	onRanks := func(want int) (printed [2]strings.Builder) {
		clustertest.Run(2, func(c cluster.Cluster) {
			var log strings.Builder
			if status := Run(append(slices.Clone(args), "ranks"), &printed[c.Rank()], &log, c); status != want {
				t.Errorf("rank %d: exit %d, want %d\n%s", c.Rank(), status, want, &log)
			}
		})
		return printed
	}
	if printed := onRanks(ExitOK); printed[0].Len() == 0 || printed[1].Len() > 0 {
		t.Error("rank 0 alone should print")
	}
	if got, want := untimedTable(t, "ranks/summary.csv"), untimedTable(t, "alone/summary.csv"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	unlock, err := lockFolder(&process{}, "ranks")
	must(t, err)
	defer unlock()
	onRanks(ExitFailed)
}

func TestStudyKilledHalfWayRepeatsNoRunAndGivesTheSameTable(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("starts processes, and signals them")
	}
	self, err := os.Executable()
	must(t, err)
	workIn(t, map[string]string{"decay.toml": studiedDecay})
	args := []string{"study", "decay.toml", "--seeds", "8", "--threads", "2", "--vary", "train.optimizer=adam,soap", "--set", "train.iterations=1000", "--out"}
	jetpinn(t, ExitOK, append(args, "whole")...)
	for dir, signal := range map[string]os.Signal{"killed": os.Kill, "interrupted": os.Interrupt} {
		command := exec.CommandContext(t.Context(), self, append(args, dir)...)
		command.Env = append(os.Environ(), asCommand+"=1")
		log, err := command.StderrPipe()
		must(t, err)
		must(t, command.Start())
		for lines, done := bufio.NewScanner(log), 0; lines.Scan(); {
			if done += strings.Count(lines.Text(), "seed"); done == 3 {
				_ = command.Process.Signal(signal) // If this fails, the study ends well, which is caught below.
				done++
			}
		}
		if err := command.Wait(); err == nil || signal == os.Interrupt && command.ProcessState.ExitCode() != ExitInterrupted {
			t.Fatalf("%s, it ended with %v", dir, err)
		}
		records, err := filepath.Glob(dir + "/runs/*/record.json")
		must(t, err)
		_, stderr := jetpinn(t, ExitOK, append(args, dir)...)
		if reused := strings.Count(stderr, "finished earlier"); reused != len(records) || reused < 3 {
			t.Errorf("%s with %d runs finished, it reused %d", dir, len(records), reused)
		}
		for _, name := range []string{"/runs.csv", "/summary.csv"} {
			if got, want := untimedTable(t, dir+name), untimedTable(t, "whole"+name); got != want {
				t.Errorf("%s is\n%s\nwant\n%s", dir+name, got, want)
			}
		}
	}
}
