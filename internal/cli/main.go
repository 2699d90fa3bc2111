package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/alecthomas/kong"

	"github.com/jetpinn/jetpinn/internal/table"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// The exit statuses that Run returns.
const (
	ExitOK          = 0
	ExitFailed      = 1
	ExitBadInput    = 2
	ExitInterrupted = 130
)

const description = `Solve differential equations, and fit them to data, with physics-informed neural networks.

Examples:

	jetpinn run poisson
	jetpinn init poisson mine && jetpinn check mine/poisson.toml && jetpinn run mine/poisson.toml
	jetpinn predict results/poisson/model.safetensors points.csv`

type commandLine struct {
	Run     runCommand     `cmd:"" help:"Train a model for a problem file or a built-in case."`
	Check   checkCommand   `cmd:"" help:"Show and draw a problem as it is understood, with what looks wrong. No training."`
	Cases   casesCommand   `cmd:"" help:"List the built-in cases."`
	Init    initCommand    `cmd:"" help:"Copy a built-in case out, with its data, to edit."`
	Predict predictCommand `cmd:"" help:"Evaluate a model at points or on a grid, as CSV, NPZ or VTK."`
	Export  exportCommand  `cmd:"" help:"Write a model as ONNX."`
	Study   studyCommand   `cmd:"" help:"Train a problem over settings and seeds, and compare the results."`
	Bench   benchCommand   `cmd:"" help:"Time training and prediction on fixed workloads, beside this machine's peak."`
	Info    infoCommand    `cmd:"" help:"Show the version, and the instruction set in use."`

	Completion completionCommand `cmd:"" help:"Print the line that makes bash, zsh or fish complete commands, flags and cases."`

	Version kong.VersionFlag `help:"Print the version."`
}

// process is what a command knows of its surroundings.
type process struct {
	stdout, stderr io.Writer
	started        time.Time
	cluster        cluster.Cluster
}

// note writes a line to standard error. If that fails, there is nowhere left to say so.
func (p *process) note(format string, args ...any) {
	_, _ = fmt.Fprintf(p.stderr, format+"\n", args...)
}

// inputError marks a failure as a mistake in what the user gave.
type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

func inputErrorf(format string, args ...any) error { return inputError{fmt.Errorf(format, args...)} }

// Run carries out a command line, as one rank of a cluster, and returns the exit status.
func Run(args []string, stdout, stderr io.Writer, ranks cluster.Cluster) int {
	p := &process{stdout: stdout, stderr: stderr, started: time.Now(), cluster: ranks}
	err := dispatch(args, p)
	if err != nil {
		p.note("jetpinn: %v", err)
	}
	return exitStatus(err)
}

func dispatch(args []string, p *process) error {
	answered := false // by --help or --version, or to a shell
	parser := kong.Must(&commandLine{},
		kong.Name("jetpinn"),
		kong.Description(description),
		kong.Vars{"version": "jetpinn " + version()},
		kong.Writers(p.stdout, p.stderr),
		kong.Exit(func(int) { answered = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 110}),
	)
	if answerShell(parser); answered {
		return nil
	}
	command, err := parser.Parse(args)
	if answered {
		return nil
	}
	if err != nil {
		return inputErrorf("%w (see jetpinn --help)", err)
	}
	if err := kernels.CheckEnvironment(); err != nil {
		return inputError{err}
	}
	return command.Run(p)
}

func exitStatus(err error) int {
	switch {
	case err == nil:
		return ExitOK
	case errors.As(err, new(interruption)):
		return ExitInterrupted
	case errors.As(err, new(inputError)), errors.As(err, new(*problem.Error)), errors.As(err, new(*table.Error)):
		return ExitBadInput
	}
	return ExitFailed
}
