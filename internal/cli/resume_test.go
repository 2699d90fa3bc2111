//go:build unix

package cli

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/nn"
)

var kills = flag.Int("kills", 10, "how often TestKilledRunsResume kills a run")

// startTraining returns once the command has taken a step, or has ended.
func startTraining(t *testing.T, args ...string) (command *exec.Cmd, wait func() string) {
	t.Helper()
	command = newCommand(t, args...)
	pipe, err := command.StderrPipe()
	must(t, err)
	must(t, command.Start())
	lines := bufio.NewScanner(pipe)
	for lines.Scan() && lines.Text()[0] != ' ' { // Progress starts with a padded percentage.
	}
	return command, func() string {
		rest, _ := io.ReadAll(pipe)
		_ = command.Wait() // The caller looks at the exit status.
		return string(rest)
	}
}

func TestKilledRunsResume(t *testing.T) {
	if testing.Short() {
		t.Skip("starts many processes")
	}
	workIn(t, map[string]string{"decay.toml": decay})
	run := []string{"run", "decay.toml", "--threads", "1", "--set", "train.optimizer=adam", "--set", fmt.Sprint("train.iterations=", 1000**kills)}
	jetpinn(t, ExitOK, append(run, "--out", "unbroken")...)
	resume := append(run, "--out", "broken", "--resume")
	random, inTraining := rand.New(rand.NewPCG(1, 2)), 0
	for range *kills {
		// Saving this often, it is nearly always in the middle of a write.
		command, wait := startTraining(t, append(resume, "--checkpoint-every", "1ms")...)
		time.Sleep(time.Duration(random.Int64N(int64(40 * time.Millisecond))))
		_ = command.Process.Kill() // It may have finished.
		if stderr := wait(); command.ProcessState.ExitCode() > 0 {
			t.Fatal(stderr)
		}
		if _, err := nn.Load("broken/model.safetensors"); os.IsNotExist(err) {
			inTraining++
		} else if err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("%d kills came before the model was written", inTraining)
	jetpinn(t, ExitOK, resume...)
	if read(t, "broken/model.safetensors") != read(t, "unbroken/model.safetensors") {
		t.Error("the models differ")
	}
	wantEntries(t, "broken/checkpoint", "problem.json", "run.journal")
}

func TestASecondRunIsKeptOutAndResumingNamesAChange(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay})
	endless := []string{"run", "decay.toml", "--set", "train.optimizer=adam", "--set", "train.iterations=1000000000"}
	command, wait := startTraining(t, endless...)
	_, stderr := jetpinn(t, ExitFailed, "run", "decay.toml", "--out", "results/decay")
	wantText(t, stderr, "another run")
	must(t, command.Process.Signal(syscall.SIGTERM))
	if stderr := wait(); command.ProcessState.ExitCode() != ExitInterrupted {
		t.Fatal(stderr)
	}
	saved := read(t, "results/decay/model.safetensors")
	_, stderr = jetpinn(t, ExitBadInput, append(endless, "--resume", "--set", "network.hidden=[7]")...)
	if wantText(t, stderr, "network.hidden was [6], and is now [7]"); saved != read(t, "results/decay/model.safetensors") {
		t.Error("the refused run changed the model")
	}
}

func TestResumingWithoutACheckpointKeepsEarlierResults(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay, "out/result.json": "earlier"})
	_, stderr := jetpinn(t, ExitOK, "run", "decay.toml", "--out", "out", "--resume")
	wantText(t, stderr, "afresh")
	wantText(t, read(t, "out/previous/1/result.json"), "earlier")
}

func TestStartingFromTheFoldersOwnModel(t *testing.T) {
	workIn(t, map[string]string{"decay.toml": decay})
	first := runJSON(t, "decay.toml", "--out", "out")
	if second := runJSON(t, "decay.toml", "--out", "out", "--start", "out/model.safetensors"); second.Loss >= first.Loss {
		t.Errorf("the loss went from %g to %g", first.Loss, second.Loss)
	}
	further := read(t, "out/model.safetensors")
	if runJSON(t, "decay.toml", "--out", "out", "--start", "out/model.safetensors", "--resume"); read(t, "out/model.safetensors") != further {
		t.Error("resuming started from the model that the run itself wrote")
	}
	_, stderr := jetpinn(t, ExitBadInput, "run", "poisson", "--start", "out/model.safetensors")
	wantText(t, stderr, "gives u from t")
}
