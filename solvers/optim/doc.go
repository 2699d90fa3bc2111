// Package optim holds optimisers for smooth, unconstrained problems:
// Levenberg-Marquardt with geodesic acceleration, BFGS, self-scaled Broyden,
// L-BFGS, Adam and SOAP.
//
// Each is a value that takes one step at a time, so the caller owns the loop
// and decides when to stop. A step allocates nothing and reads no clock: the
// same calls give the same bits. Zero-valued options select the defaults.
//
// An optimiser may remember the loss and gradient at the point where it left x.
// A caller that changes x or the objective between steps must call Refresh.
// An optimiser is not safe for concurrent use, and a vector of the wrong length
// causes a panic.
package optim
