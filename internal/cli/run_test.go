package cli

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/cluster"
)

const decay = `fields = ["u"]
equations = ["u_t = -u"]

[domain]
t = [0, 1]

[conditions]
"t = 0" = "u = 1"

[exact]
u = "exp(-t)"

[network]
hidden = [6]

[train]
iterations = 5
`

// runJSON runs a problem with --json, and checks that nothing else is printed.
func runJSON(t *testing.T, args ...string) (result solvers.Result) {
	t.Helper()
	stdout, _ := jetpinn(t, ExitOK, append([]string{"run", "--json"}, args...)...)
	must(t, json.Unmarshal([]byte(stdout), &result))
	return result
}

func TestRunWritesItsFilesAndASummary(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay})
	stdout, stderr := jetpinn(t, ExitOK, "run", "decay.toml")
	dir := filepath.Join("results", "decay")
	wantText(t, stdout, "Stopped", "1-6-1", "u_t = -u", "Relative L2", dir)
	wantText(t, stderr, "loss")
	wantEntries(t, dir, "model.safetensors", "result.json", "history.csv", "report.html", "plots", "checkpoint")

	var result solvers.Result
	must(t, json.Unmarshal([]byte(read(t, dir+"/result.json")), &result))
	rows, err := csv.NewReader(strings.NewReader(read(t, dir+"/history.csv"))).ReadAll()
	must(t, err)
	header := []string{"iteration", "seconds", "loss", "validation", result.Terms[0].Name, result.Terms[1].Name}
	if !slices.Equal(rows[0], header) || len(rows) != 1+result.Iterations {
		t.Errorf("history of %d iterations: %q", result.Iterations, rows)
	}
}

func TestJSONIsTheResultFile(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay})
	stdout, _ := jetpinn(t, ExitOK, "run", "decay.toml", "--json", "--out", "deep/er")
	if file := read(t, "deep/er/result.json"); stdout != file {
		t.Errorf("printed %s\nwrote %s", stdout, file)
	}
	wantText(t, stdout, `"stop"`, `"seconds"`, `"iterations"`, `"loss"`, `"warnings": [`, `"rel_l2"`, `"unknowns": {`)
}

func TestFlagsReachTheSolver(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay})
	got := runJSON(t, "decay.toml", "--seed", "7", "--threads", "1", "--set", "network.hidden=[3, 4]",
		"--set", "train.iterations=2", "--out", "out", "--cpuprofile", "out/cpu.prof")
	if got.Seed != 7 || got.Threads != 1 || got.Iterations != 2 || !strings.HasPrefix(got.Networks[0], "1-3-4-1") {
		t.Errorf("%+v", got)
	}
	if !strings.HasPrefix(read(t, "out/cpu.prof"), "\x1f\x8b") {
		t.Error("the profile is not gzipped, as pprof's are")
	}
}

func TestTheSeedFixesTheModel(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay})
	model := func(args ...string) string {
		runJSON(t, append(args, "decay.toml", "--out", "out")...)
		return read(t, "out/model.safetensors")
	}
	if first := model("--seed", "3"); first != model("--set", "train.seed=3") || first == model("--seed", "4") {
		t.Error("models should be equal exactly when their seeds are")
	}
}

func TestTimeEndsARunThatHasNoOtherEnd(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay})
	got := runJSON(t, "decay.toml", "--time", "1ns", "--set", "train.optimizer=adam", "--set", "train.iterations=1000000000")
	wantText(t, got.Stop, "time")
}

func TestSolvingTimeLeavesSomeOfTheBudget(t *testing.T) {
	for _, budget := range []time.Duration{100 * time.Millisecond, 30 * time.Second, 24 * time.Hour} {
		spent := budget / 10
		if left := solvingTime(budget, spent); left >= budget-spent || left < budget/2 {
			t.Errorf("%v of %v", left, budget)
		}
	}
}

func TestDataFolderAndUnknowns(t *testing.T) {
	fit := strings.Replace(decay, "-u", "-k*u", 1) + "[unknowns]\nk = { start = 2 }\n[[data]]\nfile = 'far/away/seen.csv'\n"
	workIn(t, map[string]string{"fit.toml": fit, "store/seen.csv": "t,u\n0.25,0.78\n0.5,0.61\n1,0.37\n,1\n9,0\n"})
	_, stderr := jetpinn(t, ExitBadInput, "run", "fit.toml")
	wantText(t, stderr, "seen.csv")
	stdout, _ := jetpinn(t, ExitOK, "run", "fit.toml", "--data", "store")
	wantText(t, strings.Join(strings.Fields(stdout), " "), " 3 0 1 1 ", "± standard error k ", "Warnings", "outside")
}

func TestAFileWinsOverACaseButAFolderDoesNot(t *testing.T) {
	workIn(t, map[string]string{"kovasznay": decay, "poisson/notes": "", "mine/decay.toml": decay})
	if got := runJSON(t, "kovasznay"); got.Terms[0].Text != "u_t = -u" {
		t.Errorf("ran %s", got.Terms[0].Text)
	}
	wantText(t, runJSON(t, "poisson", "--set", "train.iterations=1").Terms[0].Text, "lap(u)")
	for _, arg := range []string{"mine", "mine/decy.toml"} {
		_, stderr := jetpinn(t, ExitBadInput, "run", arg)
		wantText(t, stderr, "decay.toml")
	}
}

func TestMistakesGiveFileLineAndCause(t *testing.T) {
	for _, c := range []struct{ name, right, wrong, place, cause string }{
		{"key", "hidden", "hiden", "bad.toml:14", "hidden"},
		{"name", "-u", "-rate*u", "bad.toml:2", "rate"},
		{"bracket", "-u", "-(u", "bad.toml:2", "("},
		{"range", "[0, 1]", "[1, 1]", "bad.toml:5", "range"},
	} {
		t.Run(c.name, func(t *testing.T) {
			workIn(t, map[string]string{"bad.toml": strings.Replace(decay, c.right, c.wrong, 1)})
			_, stderr := jetpinn(t, ExitBadInput, "run", "bad.toml", "--out", "new/out", "--cpuprofile", "new/cpu.prof")
			wantText(t, stderr, c.place, c.cause)
			wantEntries(t, ".", "bad.toml")
		})
	}
}

func TestALossThatIsNotFiniteNamesTheRelationAndPoint(t *testing.T) {
	workIn(t, map[string]string{"bad.toml": strings.Replace(decay, "-u", "log(t - 2)", 1)})
	var stderr strings.Builder
	if status := Run([]string{"run", "bad.toml"}, io.Discard, &stderr, cluster.Alone{}); status == ExitOK {
		t.Error("it succeeded")
	}
	wantText(t, stderr.String(), "u_t = log(t - 2)", "t = 0.")
	wantEntries(t, ".", "bad.toml")
}

func TestAnUnwritableFolderFailsBeforeTraining(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay, "file": "", "results": ""})
	for _, flags := range []string{"", "--out file", "--out file/below", "--out fine --cpuprofile file/cpu.prof"} {
		_, stderr := jetpinn(t, ExitFailed, append([]string{"run", "decay.toml"}, strings.Fields(flags)...)...)
		if wantText(t, stderr, "cannot write in"); strings.Contains(stderr, "loss") {
			t.Errorf("%s: it trained first", flags)
		}
	}
}

func TestDefaultFoldersAreNumbered(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay, "results/decay/notes": "", "results/decay-2": ""})
	runJSON(t, "decay.toml", "--seed", "1")
	runJSON(t, "decay.toml", "--seed", "2")
	wantText(t, read(t, "results/decay/result.json"), `"seed": 1`)
	wantText(t, read(t, "results/decay-3/result.json"), `"seed": 2`)
}

func TestClaimsAtOnceGetDifferentFolders(t *testing.T) {
	workIn(t, nil)
	dirs := make([]string, 16)
	var group sync.WaitGroup
	for i := range dirs {
		group.Go(func() {
			dir, unlock, err := claimFolder(&process{}, "", "run", false)
			if dirs[i] = dir; err != nil {
				t.Error(err)
				return
			}
			t.Cleanup(unlock)
		})
	}
	group.Wait()
	if slices.Sort(dirs); len(slices.Compact(slices.Clone(dirs))) != len(dirs) {
		t.Errorf("claimed %v", dirs)
	}
}

func TestAnEarlierRunIsMovedAside(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay, "out/notes": "mine", "out/plots/sketch.png": "mine"})
	runJSON(t, "decay.toml", "--out", "out", "--seed", "1")
	jetpinn(t, ExitBadInput, "run", "decay.toml", "--out", "out", "--set", "equations=['u_t = w']")
	wantEntries(t, "out", "model.safetensors", "result.json", "history.csv", "report.html", "plots", "checkpoint", "notes")

	runJSON(t, "decay.toml", "--out", "out", "--seed", "2")
	_, stderr := jetpinn(t, ExitOK, "run", "decay.toml", "--out", "out", "--seed", "3")
	wantText(t, stderr, filepath.Join("out", "previous", "2"))
	wantEntries(t, "out/previous/1", "model.safetensors", "result.json", "history.csv", "report.html", "plots", "checkpoint")
	for path, want := range map[string]string{
		"previous/1/result.json": `"seed": 1`, "previous/2/result.json": `"seed": 2`, "result.json": `"seed": 3`,
		"notes": "mine", "plots/sketch.png": "mine",
	} {
		wantText(t, read(t, "out/"+path), want)
	}
}

func TestASignalSavesTheBestModel(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send these signals to a process")
	}
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		workIn(t, map[string]string{"decay.toml": decay})
		command := newCommand(t, "run", "decay.toml", "--set", "train.optimizer=adam", "--set", "train.iterations=1000000000")
		pipe, err := command.StderrPipe()
		must(t, err)
		must(t, command.Start())
		stderr := bufio.NewReader(pipe)
		_, err = stderr.ReadString('\n') // Training has started.
		must(t, err)
		must(t, command.Process.Signal(signal))
		rest, err := io.ReadAll(stderr)
		must(t, err)
		if err := command.Wait(); command.ProcessState.ExitCode() != ExitInterrupted {
			t.Fatalf("%v: %v\n%s", signal, err, rest)
		}
		_, err = nn.Load("results/decay/model.safetensors")
		must(t, err)
	}
}
