//go:build (linux || darwin) && (amd64 || arm64)

package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jetpinn/jetpinn/internal/cli"
	"github.com/jetpinn/jetpinn/internal/mpi"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/cluster"
)

// command is the signature of cli.Run.
type command func(args []string, stdout, stderr io.Writer, ranks cluster.Cluster) int

func main() { os.Exit(run(cli.Run, os.Args[1:])) }

func run(do command, args []string) int {
	launcher := mpi.Launched()
	if !trains(args) {
		if launcher.Rank > 0 {
			return cli.ExitOK
		}
		return do(args, os.Stdout, os.Stderr, cluster.Alone{})
	}
	world, err := mpi.Start(launcher)
	if err != nil {
		if launcher.Rank > 0 {
			time.Sleep(startPatience)
			err = fmt.Errorf("rank %d: %w", launcher.Rank, err)
		}
		fmt.Fprintln(os.Stderr, "jetpinn:", err)
		mpi.Abandon(cli.ExitBadInput)
		return cli.ExitBadInput
	}
	if crowding := world.Crowding(); os.Getenv("GOMAXPROCS") == "" && !hasFlag(args, "--threads") {
		runtime.GOMAXPROCS(max(1, runtime.GOMAXPROCS(0)/crowding))
	}
	if neighbours := world.Neighbours(); os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(solvers.AvailableMemory() / int64(neighbours))
	}
	// If a signal killed a rank, the launcher would kill the others, or report that in place of their status.
	outliveSignals := func() { signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM) }
	var stdout, stderr io.Writer = os.Stdout, os.Stderr
	var last lastWords
	if world.Rank() > 0 {
		stdout, stderr = io.Discard, &last
		outliveSignals() // The command still sees them. Until it ends, a second one kills rank 0, as it does jetpinn.
	}
	status := recovering(do, args, stdout, stderr, world)
	outliveSignals()
	return leave(world, status, &last)
}

// trains reports whether the command line is one that all ranks take part in.
func trains(args []string) bool {
	return len(args) > 0 && slices.Contains([]string{"run", "study", "bench"}, args[0]) && !hasFlag(args, "--help") && !hasFlag(args, "-h")
}

func hasFlag(args []string, flag string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return arg == flag || strings.HasPrefix(arg, flag+"=") })
}

// recovering carries out the command, and makes a panic a failure like any other.
func recovering(do command, args []string, stdout, stderr io.Writer, ranks cluster.Cluster) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			_, _ = fmt.Fprintf(stderr, "jetpinn: panic: %v\n%s", cause, debug.Stack())
			status = cli.ExitFailed
		}
	}()
	return do(args, stdout, stderr, ranks)
}
