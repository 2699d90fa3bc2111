package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/cases"
	"github.com/jetpinn/jetpinn/solvers/cluster"
)

// asCommand makes the test binary act as jetpinn, for tests that need a process of their own.
const asCommand = "JETPINN_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(Run(os.Args[1:], os.Stdout, os.Stderr, cluster.Alone{}))
	}
	os.Exit(m.Run())
}

// jetpinn runs a command line, and stops the test unless it ends with the status given.
func jetpinn(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, log strings.Builder
	if got := Run(args, &out, &log, cluster.Alone{}); got != status {
		t.Fatalf("%q: exit %d, want %d\n%s%s", args, got, status, &out, &log)
	}
	return out.String(), log.String()
}

// workIn moves the test to a new folder that holds the files given.
func workIn(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		write(t, path, content)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(content), 0o666))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

func wantEntries(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("%s holds %v, want %v", dir, got, want)
	}
}

func TestHelpAndVersion(t *testing.T) {
	for line, want := range map[string]string{
		"--help":         "jetpinn run poisson",
		"run --help":     "--cpuprofile",
		"init -h":        "jetpinn init poisson",
		"predict --help": "--eval 'v_x - u_y'",
		"--version":      "jetpinn " + version(),
	} {
		stdout, stderr := jetpinn(t, ExitOK, strings.Fields(line)...)
		if wantText(t, stdout, want); stderr != "" {
			t.Errorf("%s complained: %s", line, stderr)
		}
	}
}

func TestUsageErrors(t *testing.T) {
	workIn(t, nil)
	for line, want := range map[string]string{
		"":                             "--help",
		"rnu poisson":                  `"run"`,
		"run":                          "<problem>",
		"run poisson --thread 2":       "--threads",
		"run poisson --threads 0":      "--threads",
		"run poisson --threads -1":     "--threads",
		"run poisson --threads 100000": "--threads",
		"run poisson --threads two":    "--threads",
		"run poisson --time 30":        "unit",
		"run poisson --time 0s":        "--time",
		"run poisson --time -1s":       "--time",
		"run poisson --seed -1":        "--seed",
		"run poisson --data nowhere":   "nowhere",
		"run poisson --set nonsense":   "nonsense",
		"run poisson --set train.sed=": "seed",
		"run poison":                   `did you mean "poisson"?`,
		"run poisson.toml":             `did you mean "poisson"?`,
		"run something-else.toml":      "kovasznay",
		"init poison here":             `did you mean "poisson"?`,
		"init poisson":                 "<dir>",
	} {
		stdout, stderr := jetpinn(t, ExitBadInput, strings.Fields(line)...)
		if wantText(t, stderr, want); stdout != "" {
			t.Errorf("%s printed %q", line, stdout)
		}
	}
	wantEntries(t, ".")
}

func TestCases(t *testing.T) {
	stdout, _ := jetpinn(t, ExitOK, "cases")
	list, err := cases.List()
	must(t, err)
	for _, c := range list {
		want := strings.Join(strings.Fields(c.Name+" "+c.Title+" "+c.Description), " ")
		wantText(t, strings.Join(strings.Fields(stdout), " "), want)
	}
}

func TestInit(t *testing.T) {
	workIn(t, nil)
	stdout, _ := jetpinn(t, ExitOK, "init", "poisson", "mine")
	path := strings.TrimSpace(stdout)
	jetpinn(t, ExitOK, "run", path, "--set", "train.iterations=1")

	write(t, path, "edited")
	_, stderr := jetpinn(t, ExitBadInput, "init", "poisson", "mine")
	if wantText(t, stderr, path, "never overwrites"); read(t, path) != "edited" {
		t.Error("the edited file was overwritten")
	}
}

func TestInfo(t *testing.T) {
	stdout, _ := jetpinn(t, ExitOK, "info")
	wantText(t, stdout, version(), "generic")

	command := newCommand(t, "info", "--json")
	command.Env = append(command.Env, "JETPINN_ISA=generic")
	output, err := command.Output()
	must(t, err)
	var got map[string]any
	if must(t, json.Unmarshal(output, &got)); got["isa"] != "generic" {
		t.Errorf("with JETPINN_ISA=generic: %s", output)
	}

	command = newCommand(t, "info")
	command.Env = append(command.Env, "JETPINN_ISA=sse")
	output, err = command.CombinedOutput()
	if wantText(t, string(output), "JETPINN_ISA", "sse"); command.ProcessState.ExitCode() != ExitBadInput {
		t.Errorf("with JETPINN_ISA=sse: %v", err)
	}
}

func newCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	command := exec.CommandContext(t.Context(), self, args...)
	command.Env = append(os.Environ(), asCommand+"=1")
	return command
}
