// Package phase holds the pprof labels that say which part of a run a goroutine is in.
//
// They are contexts made in advance, so that pprof.SetGoroutineLabels only stores a pointer.
package phase

import (
	"context"
	"runtime/pprof"
)

// The keys of the labels.
const (
	Key     = "phase"
	TermKey = "term"
)

// The phases. docs/profiling.md says what each covers.
var (
	Setup      = named("setup")
	Sampling   = named("sampling")
	Evaluate   = named("evaluate")
	Gradient   = named("gradient")
	Jacobian   = named("jacobian")
	Gram       = named("JᵀJ")
	Factor     = named("factor")
	Solve      = named("solve")
	Correction = named("correction")
	Optimiser  = named("optimiser")
	Scoring    = named("scoring")
	Writing    = named("writing")
	Waiting    = named("waiting")
)

func named(name string) context.Context {
	return pprof.WithLabels(context.Background(), pprof.Labels(Key, name))
}

// OfTerm returns a phase's labels together with that of a term of the loss.
func OfTerm(phase context.Context, term string) context.Context {
	return pprof.WithLabels(phase, pprof.Labels(TermKey, term))
}
