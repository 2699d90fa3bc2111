// Package loss evaluates a sum of weighted mean squares of residuals over sets of points, with its gradient and JᵀJ.
//
// Points go through a term's nn.Plan a tile at a time, so memory does not grow with their number beyond the points
// themselves. Each worker takes a fixed share of the tiles and keeps sums of its own, which are added in a fixed
// order: the same number of workers gives the same bits. An evaluation allocates nothing.
// Workers carry pprof labels for the phase and the term.
//
// In a cluster each rank keeps a stretch of every term's points, and all get the same bits from the sums over ranks.
// An evaluation sends one message, and Linearize a second for JᵀJ. Every rank factorises that for itself.
package loss
