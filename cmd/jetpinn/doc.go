// Jetpinn solves differential equations, and fits them to data, with physics-informed neural networks.
//
// Run "jetpinn --help" for the commands; docs/command-line.md is the reference.
package main
