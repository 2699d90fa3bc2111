package mpi

import (
	"os"
	"strconv"
)

// Launcher is what the program that started this process says about the job. Without one, the job has a single rank.
type Launcher struct {
	Rank, Size int

	name    string
	openMPI bool // whether Open MPI is the likelier library
}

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
