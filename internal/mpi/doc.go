// Package mpi is a cluster.Cluster on Open MPI, or on MPICH or a library with its ABI, loaded at run time without cgo.
//
// The library is started so that any goroutine may call it, but only one at a time. An error within it ends the job,
// as is MPI's default. Importing this package makes a program dynamically linked.
// It is empty except on Linux and macOS, for amd64 and arm64.
package mpi
