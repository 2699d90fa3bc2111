// Package cli is the command line of jetpinn and jetpinn-mpi: flags in, a library call, an exit status out.
//
// Each command is a struct in a file of its own. What it was asked for goes to standard output, and
// progress, warnings and errors to standard error.
package cli
