// Package launched tests package loss under MPI's launchers. It stands apart so that the other tests of loss stay statically linked,
// and so can run under emulation.
package launched
