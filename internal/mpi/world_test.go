//go:build (linux || darwin) && (amd64 || arm64)

package mpi

import (
	"bytes"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/internal/mpi/mpitest"
)

func TestWorld(t *testing.T) {
	if !mpitest.IsRank() {
		mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) { l.OnRanks(t, 3) })
		return
	}
	w, err := Start(Launched())
	if err != nil {
		t.Fatal(err)
	}
	mostPerCall = 4 // so that messages go in parts, as those beyond a C int do
	for _, n := range []int{0, 1, 4, 11} {
		done := make(chan struct{})
		go func() {
			defer close(done)
			runtime.LockOSThread() // and never unlocked, so that each round has a new thread
			checkSum(t, w, n, w.Sum)
			checkSum(t, w, n, w.Sum32)
			from := n % w.Size()
			if got := w.Broadcast(bytes.Repeat([]byte{byte(w.Rank())}, n+max(0, w.Rank()-from)), from); !bytes.Equal(got, bytes.Repeat([]byte{byte(from)}, n)) {
				t.Errorf("the broadcast from rank %d is %v", from, got)
			}
		}()
		<-done
	}
	if got := w.Crowding(); got != 3 {
		t.Errorf("three unbound ranks have a crowding of %d", got)
	}
	checkSignals(t)
	w.Leave(w.Rank(), time.Minute, func(statuses []int) {
		if !slices.Equal(statuses, []int{0, 1, 2}) {
			t.Errorf("the statuses are %v", statuses)
		}
	}, func() { t.Error("the ranks did not meet") })
}

func checkSum[T float32 | float64](t *testing.T, w *World, n int, sum func([]T)) {
	got, want := make([]T, n), make([]T, n)
	for i := range got {
		got[i], want[i] = T(i*w.Rank())+0.5, T(3*i)+1.5
	}
	if sum(got); !slices.Equal(got, want) {
		t.Errorf("the sums are %v, want %v", got, want)
	}
}

// checkSignals hangs or crashes if the library has taken over a handler.
func checkSignals(t *testing.T) {
	caught := make(chan os.Signal, 1)
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		signal.Notify(caught, sent)
		if err := syscall.Kill(os.Getpid(), sent); err != nil || <-caught != sent {
			t.Errorf("%v was not caught: %v", sent, err)
		}
	}
	// A collection must preempt a loop that makes no calls.
	var stop atomic.Bool
	go func() {
		for !stop.Load() {
			continue
		}
	}()
	time.Sleep(time.Millisecond)
	runtime.GC()
	stop.Store(true)

	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("a nil pointer gave no panic")
		}
	}()
	t.Log(*nowhere)
}

var nowhere *int

func TestLaunched(t *testing.T) {
	for variables, want := range map[string]Launcher{
		"":                                      {Size: 1},
		"SLURM_PROCID=0 SLURM_NTASKS=8":         {Size: 1}, // a batch script, outside srun
		"SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=8": {Rank: 3, Size: 8},
		"SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=8 PMIX_RANK=3":                                   {Rank: 3, Size: 8, openMPI: true},
		"SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 PMI_RANK=5 PMI_SIZE=8":                         {Rank: 5, Size: 8},
		"SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8": {Rank: 5, Size: 8, openMPI: true},
	} {
		t.Run(variables, func(t *testing.T) {
			for _, variable := range strings.Fields(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			got := Launched()
			if got.name = ""; got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}
