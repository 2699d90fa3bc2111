// Jetpinn-mpi is jetpinn for the ranks of an MPI job:
//
//	mpirun -n 4 jetpinn-mpi run flow.toml
//
// It has the same command line, and loads Open MPI or MPICH when it starts. docs/cluster.md is the manual.
package main
