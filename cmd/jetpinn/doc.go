// Jetpinn solves differential equations, and fits them to data, with physics-informed neural networks.
//
// Run "jetpinn --help" for the commands; docs/command-line.md is the reference.
//
// Each command is a struct in a file of its own. What it was asked for goes to standard output, and
// progress, warnings and errors to standard error.
package main
