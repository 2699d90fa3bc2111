// Package problem holds what a user states: fields, equations, a domain, conditions and data.
//
// A [Problem] is read from TOML by [Load] or [Parse], or filled in from Go; the two have the same parts,
// and relations, places and shapes are text in both. [Problem.Compile] checks everything, reads the data,
// and gives the [System] that a solver works from. docs/problem-files.md is the reference for the language.
//
// Every mistake in the input is an [*Error]. Any other error is a failure to read or to download.
package problem
