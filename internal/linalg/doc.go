// Package linalg is the dense linear algebra of the second-order optimisers:
// Gram matrices, Cholesky factors and quasi-Newton updates, laid out so that
// the work falls to the two matrix kernels.
//
// A matrix of order n is stored as its upper triangle in column panels, each
// one kernel row (L elements) wide. Panel p holds columns pL to pL+L−1 of rows
// 0 to min(n, pL+L)−1, so it is a tile, and its transpose is a weight matrix:
//
//	0 1 2
//	  1 2
//	    2
//
// The blocks on the diagonal are stored whole, and lanes past column n hold zero.
//
// Vectors are float64 whatever the matrix holds. Only constructors allocate.
// No value is safe for concurrent use, a nil pool means one thread, and
// operands of the wrong size cause a panic.
package linalg
