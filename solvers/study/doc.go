// Package study trains a problem over settings and seeds, and compares the results.
//
// A [Study] has arms, which are named ways to solve a problem, and factors, which are keys that take several levels.
// A cell is one arm at one level of each factor, and a run is one cell with one seed. Every cell has the seeds 1 to N,
// so runs that are compared share their data samples and noise.
//
// [Study.Plan] checks every run, and [Plan.Run] trains those that its folder does not hold yet. docs/studies.md describes
// study files, which [Parse] reads, and the tables.
package study
