// Package mpitest starts a test binary again as the ranks of an MPI job, on this machine alone.
package mpitest

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// rankVariable is set in the environment of the ranks.
const rankVariable = "JETPINN_TEST_RANK"

// IsRank reports whether this process was started by Command.
func IsRank() bool { return os.Getenv(rankVariable) != "" }

// A Launcher is an mpirun, by the name that Debian gives it.
type Launcher struct {
	Name  string
	flags []string
}

// The launchers.
var (
	OpenMPI = Launcher{"mpirun.openmpi", []string{"--allow-run-as-root", "--oversubscribe", "--bind-to", "none"}}
	MPICH   = Launcher{"mpirun.mpich", []string{"-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"}}
)

// environment keeps both libraries to shared memory and loopback, and makes Open MPI yield its core and end jobs promptly.
var environment = []string{
	rankVariable + "=1", "UCX_TLS=self,sm", "HWLOC_COMPONENTS=-gl,-opencl,-pci,-linuxio",
	"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo", "OMPI_MCA_ess_singleton_isolated=1",
	"OMPI_MCA_btl_vader_single_copy_mechanism=none", "OMPI_MCA_mpi_yield_when_idle=1", "OMPI_MCA_odls_base_sigkill_timeout=0",
}

// Each runs a subtest for each launcher, in parallel.
func Each(t *testing.T, test func(*testing.T, Launcher)) {
	for _, l := range []Launcher{OpenMPI, MPICH} {
		t.Run(l.Name, func(t *testing.T) {
			t.Parallel()
			l.Require(t)
			test(t, l)
		})
	}
}

// Require skips the test if the launcher is absent, or tests are to be short.
func (l Launcher) Require(t *testing.T) {
	if testing.Short() {
		t.Skip("MPI jobs are not short")
	}
	if _, err := exec.LookPath(l.Name); err != nil {
		t.Skip(err)
	}
}

// Ranks returns the launcher's arguments for n ranks of the test binary. Several such lists can be joined by ":".
func Ranks(t *testing.T, n int, args ...string) []string {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return append([]string{"-n", strconv.Itoa(n), self}, args...)
}

// Command returns a job, which is ended with the test or if it hangs.
func (l Launcher) Command(t *testing.T, args []string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	job := exec.CommandContext(ctx, l.Name, slices.Concat(l.flags, args)...)
	// Launchers that start together would race for a shared session folder.
	job.Env = slices.Concat(os.Environ(), environment, []string{"OMPI_MCA_orte_tmpdir_base=" + t.TempDir()})
	job.Cancel, job.WaitDelay = func() error { return job.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	return job
}

// OnRanks makes the calling test run again on each of n ranks, and fails if it does on any. There IsRank is true.
func (l Launcher) OnRanks(t *testing.T, n int) {
	name, _, _ := strings.Cut(t.Name(), "/")
	output, err := l.Command(t, Ranks(t, n, "-test.run=^"+name+"$")).CombinedOutput()
	if err != nil || strings.Count(string(output), "PASS") != n {
		t.Errorf("on %d ranks: %v\n%s", n, err, output)
	}
}
