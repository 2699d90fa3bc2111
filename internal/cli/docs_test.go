package cli

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/jetpinn/jetpinn/cases"
)

// flow stands for the reader's own problem, wherever the manual says flow.toml.
const flow = `fields = ["u", "v", "p"]
equations = ["u_t + p_x = nu*lap(u)", "v_t + p_y = nu*lap(v)", "u_x + v_y = 0"]
constants.nu = 0.1
domain = { t = [0, 1], x = [0, 1], y = [0, 1] }
conditions = { "t = 0" = ["u = sin(y)", "v = 0"], boundary = ["u = exp(-nu*t)*sin(y)", "v = 0"] }
gauge.p = "time"
network.hidden = [4]
train.windows = 1
`

var (
	tomlBlock   = regexp.MustCompile("(?s)```toml\n(.*?)```")
	tomlName    = regexp.MustCompile(`\w+\.toml`)
	wholeFile   = regexp.MustCompile(`(?m)^(fields|problem) = `)
	commandText = regexp.MustCompile(`(?m)^\s*(?:jetpinn|go run \./cmd/jetpinn) ((?:run|check|cases|init|predict|export|study|bench|info)\b.*)$`)
	word        = regexp.MustCompile(`'[^']*'|\S+`)
)

// Every problem file of the manual is read, and every command there and in --help is run, for a moment.
func TestTheManualsCommandsAndFiles(t *testing.T) {
	if testing.Short() {
		t.Skip("runs dozens of commands")
	}
	paths, err := filepath.Glob("../../docs/*.md")
	must(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		pages[filepath.Base(path)] = read(t, path)
	}
	pages["jetpinn --help"] = description
	for _, command := range kong.Must(&commandLine{}, kong.Vars{"version": ""}).Model.Children {
		if command.Name != "completion" { // whose examples are for a shell
			pages[command.Name+" --help"] = command.Detail
		}
	}
	ran := 0
	for name, page := range pages {
		t.Run(name, func(t *testing.T) { ran += follow(t, page) })
	}
	if ran < 40 {
		t.Errorf("only %d commands were found", ran)
	}
}

// follow does what a page shows, in a new folder, and returns the number of commands.
func follow(t *testing.T, page string) (commands int) {
	workIn(t, map[string]string{"flow.toml": flow, "points.csv": "x,y\n0.5,0.5\n", "probes.csv": "t,x,y\n1,0.5,0.5\n"})
	for model, source := range map[string]string{"flow": "flow.toml", "results/poisson": "poisson"} {
		if strings.Contains(page, model+"/model.safetensors") {
			jetpinn(t, ExitOK, briefly([]string{"run", source, "--out", model})...)
		}
	}
	for _, at := range tomlBlock.FindAllStringSubmatchIndex(page, -1) {
		text := page[at[2]:at[3]]
		firstLine, _, _ := strings.Cut(text, "\n")
		name := "unnamed.toml"
		if names := tomlName.FindAllString(page[max(0, at[0]-200):at[0]]+firstLine, -1); names != nil {
			name = names[len(names)-1]
		}
		switch kind := wholeFile.FindString(text); {
		case kind == "" || strings.Contains(text, "file = "): // a part of a file, or one that needs the reader's data
		case strings.HasPrefix(kind, "problem"):
			write(t, "study.toml", text)
			jetpinn(t, ExitOK, "study", "study.toml", "--dry-run")
		default:
			write(t, name, text)
			jetpinn(t, ExitOK, briefly([]string{"run", name, "--out", "checked"})...)
		}
	}
	for _, found := range commandText.FindAllStringSubmatch(page, -1) {
		for text := range strings.SplitSeq(found[1], "&& jetpinn") {
			jetpinn(t, ExitOK, briefly(arguments(text))...)
			commands++
		}
	}
	return commands
}

// arguments splits a command as a shell would, up to any comment or redirection.
func arguments(text string) (args []string) {
	for _, arg := range word.FindAllString(text, -1) {
		if arg == "#" || arg == ">" {
			break
		}
		args = append(args, strings.Trim(arg, "'"))
	}
	return args
}

// briefly makes a command take a moment. A later flag replaces an earlier one.
func briefly(args []string) []string {
	switch {
	case args[0] == "bench":
		return append(args, "--time", "1ms")
	case args[0] == "study" && strings.HasSuffix(args[1], "-filter"): // It would download.
		return []string{"init", args[1], "copied"}
	case args[0] == "study" && slices.Contains(cases.StudyNames(), args[1]):
		return append(args, "--seeds", "1", "--dry-run")
	case slices.Contains(args, "--time"):
		return append(args, "--time", "50ms")
	case args[0] == "run" || args[0] == "study":
		return append(args, "--set", "train.effort=0.005")
	}
	return args
}
