//go:build (linux || darwin) && (amd64 || arm64)

package main

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/jetpinn/jetpinn/internal/cli"
	"github.com/jetpinn/jetpinn/internal/mpi"
	"github.com/jetpinn/jetpinn/internal/mpi/mpitest"
)

func TestSharedErrorIsPrintedOnce(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		start(t, l, newFolder(t), ranks(t, 3, "run decay.toml --set train.optimizer=newton")).wait(cli.ExitBadInput).wantOnce("newton")
	})
}

func TestFileThatSomeRanksLackEndsTheJob(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		whole, lacking := newFolder(t), newFolder(t)
		must(t, os.Remove(filepath.Join(lacking, "start.csv")))
		j := start(t, l, whole, slices.Concat(ranks(t, 1, "run decay.toml"), []string{":", "-wdir", lacking}, ranks(t, 2, "run decay.toml")))
		j.wait(cli.ExitBadInput).wantOnce("start.csv")
		j.wantOnce("jetpinn: rank ")
	})
}

func TestPanicEndsTheJob(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		j := start(t, l, newFolder(t), slices.Concat(ranks(t, 1, "run decay.toml"), []string{":"}, ranks(t, 1, "run decay.toml "+panicFlag)))
		j.wait(cli.ExitFailed).wantOnce("rank 1: panic: as asked")
	})
}

func TestKilledRankEndsTheJob(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		j := start(t, l, newFolder(t), ranks(t, 2, "run decay.toml --set train.optimizer=adam --set train.iterations=100000000")).awaitTraining()
		j.signal(1, syscall.SIGKILL)
		j.wait(128+int(syscall.SIGKILL), int(syscall.SIGKILL)) // from Open MPI, and from MPICH
	})
}

func TestMismatchedLauncherIsRefused(t *testing.T) {
	mpitest.OpenMPI.Require(t)
	mpitest.MPICH.Require(t)
	others := map[string]string{mpitest.OpenMPI.Name: "libmpich.so.12", mpitest.MPICH.Name: "libmpi.so.40"}
	mpitest.Each(t, func(t *testing.T, l mpitest.Launcher) {
		j := start(t, l, newFolder(t), ranks(t, 2, "run decay.toml"), mpi.LibraryVariable+"="+others[l.Name])
		j.wait(cli.ExitBadInput).wantOnce("started 2 ranks, but " + others[l.Name] + " sees 1")
	})
}

// Rank 1 has a library, and waits within it for rank 0.
func TestWrongLibraryEndsTheJob(t *testing.T) {
	mpitest.MPICH.Require(t)
	for path, want := range map[string]string{"/absent/libmpi.so": "no MPI library could be loaded", "libm.so.6": "it lacks MPI_Init_thread"} {
		one := ranks(t, 1, "run decay.toml")
		start(t, mpitest.MPICH, newFolder(t), slices.Concat([]string{"-env", mpi.LibraryVariable, path}, one, []string{":"}, one)).wait(cli.ExitBadInput).wantOnce(want)
	}
}
