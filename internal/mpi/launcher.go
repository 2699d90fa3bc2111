package mpi

import (
	"fmt"
	"os"
	"strconv"
	"time"
)

// Launcher is what the program that started this process says about the job. Without one, the job has a single rank.
type Launcher struct {
	Rank, Size int

	name    string
	openMPI bool // whether Open MPI is the likelier library
}

// deliveryTime is ample for a note to reach another rank, or for output to reach the launcher.
const deliveryTime = 150 * time.Millisecond

// Launched reads the launcher's environment.
func Launched() Launcher {
	_, pmix := os.LookupEnv("PMIX_RANK")
	// Slurm is last, since in an allocation mpirun starts its own daemons with srun.
	for _, known := range []struct {
		name, rank, size string
		openMPI          bool
	}{
		{"Open MPI's mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", true},
		{"a PMI launcher, such as MPICH's mpirun,", "PMI_RANK", "PMI_SIZE", false},
		{"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", pmix},
	} {
		rank, rankErr := strconv.Atoi(os.Getenv(known.rank))
		if size, err := strconv.Atoi(os.Getenv(known.size)); err == nil && rankErr == nil {
			return Launcher{rank, size, known.name, known.openMPI}
		}
	}
	return Launcher{Size: 1, openMPI: pmix}
}

// Abandon is for a rank that Start has failed on, just before it exits. Other launchers take that exit as the end of the job, but MPICH's
// would leave the other ranks waiting, so this sends it the abort command of the PMI-1 protocol.
func Abandon(status int) {
	if fd, err := strconv.Atoi(os.Getenv("PMI_FD")); err == nil {
		time.Sleep(deliveryTime)
		_, _ = fmt.Fprintf(os.NewFile(uintptr(fd), "PMI_FD"), "cmd=abort exitcode=%d\n", status) // There is no other way to try.
		time.Sleep(deliveryTime)
	}
}
