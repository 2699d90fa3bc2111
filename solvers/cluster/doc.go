// Package cluster says what training needs of a group of processes, and deals independent jobs out to processes and cores.
//
// It holds no transport. The command jetpinn-mpi supplies a [Cluster] on MPI, and a Go program may supply its own.
package cluster
