// Package clustertest runs the ranks of a cluster as goroutines, so that code for clusters can be tested without MPI.
package clustertest
