//go:build (linux || darwin) && (amd64 || arm64)

package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jetpinn/jetpinn/internal/cli"
	"github.com/jetpinn/jetpinn/internal/mpi"
)

// How long a rank waits for the others to end too, before it ends them.
const (
	// startPatience is for a rank that cannot join the job. Rank 0 most likely has the same to say, and then ends it.
	startPatience = 3 * time.Second
	// failurePatience lets an error that all ranks share end the job quietly.
	failurePatience = time.Second
	// interruptPatience must outlast the writing of checkpoints and results. It runs out only if some rank missed the signal.
	interruptPatience = 5 * time.Minute
)

func failed(status int) bool { return status != cli.ExitOK && status != cli.ExitInterrupted }

func patience(status int) time.Duration {
	switch status {
	case cli.ExitOK:
		return math.MaxInt64
	case cli.ExitInterrupted:
		return interruptPatience
	}
	return failurePatience
}

// leave returns the job's exit status: that of the lowest rank that failed, which is also the one to say why.
func leave(world *mpi.World, status int, last *lastWords) int {
	explain := func() { last.print(world.Rank()) }
	world.Leave(status, patience(status), func(statuses []int) {
		first := slices.IndexFunc(statuses, failed)
		if first < 0 {
			first = slices.Index(statuses, slices.Max(statuses))
		}
		if status = statuses[first]; first == world.Rank() {
			explain()
		}
	}, explain)
	return status
}

// lastWords is the standard error of a rank other than 0. It keeps only the latest write, which after a failure is the message.
type lastWords struct {
	mutex sync.Mutex
	text  string
}

func (l *lastWords) Write(text []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.text = string(text)
	return len(text), nil
}

func (l *lastWords) print(rank int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.text != "" {
		fmt.Fprintf(os.Stderr, "jetpinn: rank %d: %s", rank, strings.TrimPrefix(l.text, "jetpinn: "))
	}
}
