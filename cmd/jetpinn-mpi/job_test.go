//go:build (linux || darwin) && (amd64 || arm64)

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/internal/cli"
	"github.com/jetpinn/jetpinn/internal/mpi/mpitest"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/cluster"
)

const (
	// panicFlag makes a rank of the test binary panic.
	panicFlag = "--panic"
	// holdVariable makes rank 0 wait for SIGTERM once it has reported its first step, so that a short run is sure to be interrupted.
	holdVariable = "JETPINN_TEST_HOLD"
)

// holding is a standard error that does so.
type holding struct {
	io.Writer
	held bool
}

func (h *holding) Write(text []byte) (int, error) {
	if !h.held && bytes.Contains(text, []byte("loss")) {
		h.held = true
		caught := make(chan os.Signal, 1)
		signal.Notify(caught, syscall.SIGTERM)
		defer time.Sleep(100 * time.Millisecond) // for the command to see it too
		defer func() { <-caught }()
	}
	return h.Writer.Write(text)
}

func TestMain(m *testing.M) {
	if !mpitest.IsRank() {
		os.Exit(m.Run())
	}
	os.Exit(run(func(args []string, stdout, stderr io.Writer, ranks cluster.Cluster) int {
		if err := os.WriteFile(pidFile(ranks.Rank()), []byte(strconv.Itoa(os.Getpid())), 0o666); err != nil {
			panic(err)
		}
		if hasFlag(args, panicFlag) {
			panic("as asked")
		}
		if os.Getenv(holdVariable) != "" && ranks.Rank() == 0 {
			stderr = &holding{Writer: stderr}
		}
		return cli.Run(args, stdout, stderr, ranks)
	}, os.Args[1:]))
}

func pidFile(rank int) string { return fmt.Sprint("pid-", rank) }

const decay = `fields = ["u"]
equations = ["u_t = -u"]

[domain]
t = [0, 1]

[[data]]
file = "start.csv"

[exact]
u = "exp(-t)"

[network]
hidden = [6]

[train]
iterations = 3
points = 100
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newFolder returns one that holds decay.toml and its data.
func newFolder(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "decay.toml"), []byte(decay), 0o666))
	must(t, os.WriteFile(filepath.Join(dir, "start.csv"), []byte("t,u\n0,1\n0.5,0.60653066\n"), 0o666))
	return dir
}

// job is a launcher's command, with what it prints.
type job struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
	pipe           *bufio.Reader // standard error
}

// ranks returns the launcher's arguments for n ranks with that command line.
func ranks(t *testing.T, n int, line string) []string {
	return mpitest.Ranks(t, n, strings.Fields(line)...)
}

func start(t *testing.T, l mpitest.Launcher, dir string, args []string, environment ...string) *job {
	j := &job{Cmd: l.Command(t, args), t: t}
	j.Dir, j.Stdout, j.Env = dir, &j.stdout, append(j.Env, environment...)
	pipe, err := j.StderrPipe()
	must(t, err)
	j.pipe = bufio.NewReader(io.TeeReader(pipe, &j.stderr))
	must(t, j.Start())
	return j
}

// awaitTraining returns once the first step is reported.
func (j *job) awaitTraining() *job {
	for {
		line, err := j.pipe.ReadString('\n')
		if err != nil {
			j.t.Fatalf("training never began:\n%s", &j.stderr)
		}
		if strings.Contains(line, "loss") {
			return j
		}
	}
}

func (j *job) signal(rank int, sent syscall.Signal) {
	text, err := os.ReadFile(filepath.Join(j.Dir, pidFile(rank)))
	must(j.t, err)
	pid, err := strconv.Atoi(string(text))
	must(j.t, err)
	must(j.t, syscall.Kill(pid, sent))
}

// wait checks that the job ends with one of the statuses.
func (j *job) wait(statuses ...int) *job {
	j.t.Helper()
	_, err := io.Copy(io.Discard, j.pipe)
	must(j.t, err)
	if err := j.Wait(); !slices.Contains(statuses, j.ProcessState.ExitCode()) {
		j.t.Fatalf("the job ended with %v, want %v:\n%s%s", err, statuses, &j.stdout, &j.stderr)
	}
	return j
}

// wantOnce checks that the job has printed one error, which holds the text.
func (j *job) wantOnce(text string) {
	j.t.Helper()
	if got := j.stderr.String(); strings.Count(got, "jetpinn: ") != 1 || !strings.Contains(got, text) {
		j.t.Errorf("want one error, with %q:\n%s", text, got)
	}
}

// result decodes standard output, which must hold one result and no more.
func (j *job) result() (result solvers.Result) {
	j.t.Helper()
	must(j.t, json.Unmarshal(j.stdout.Bytes(), &result))
	return result
}
