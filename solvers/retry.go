package solvers

import (
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
)

// attempts keeps the best of a fit's starts.
type attempts struct {
	count         int
	trial         *trial
	loss, damping float64
}

// retry starts again from smoother networks if the first are stuck far from a solution of nonlinear equations, as at
// a local minimum. After a few starts, or a tenth of the budget, it goes back to the best. It reports whether it changed anything.
func (f *fit) retry(stuck bool) bool {
	const (
		most  = 5
		far   = 0.03 * 0.03
		share = 0.1
	)
	a := &f.attempts
	if !stuck || f.start != nil || a.count > most || f.rung > 0 || f.best.loss < far || len(f.system.Data) > 0 || f.linear() {
		return false
	}
	if a.trial == nil || f.best.loss < a.loss {
		a.trial, a.loss, a.damping = f.trial, f.best.loss, f.damping
	}
	if a.count++; a.count > most || f.clock.now() > share*f.clock.budget {
		a.count = most + 1
		return f.resumeBest()
	}
	f.trial, f.damping = f.newTrial(f.trial.settings, firstSlope/math.Pow(3, float64(1+a.count%2))), 0
	return true
}

// resumeBest goes back to the best start, if that is not the present one, and reports whether it did.
func (f *fit) resumeBest() bool {
	a := &f.attempts
	better := a.trial != nil && a.loss < f.best.loss && f.rung == 0
	if better {
		f.trial, f.damping = a.trial, a.damping
	}
	a.trial = nil
	return better
}

// linear reports whether every residual is linear in the fields and unknowns.
func (f *fit) linear() bool {
	return len(f.system.Unknowns) == 0 && !slices.ContainsFunc(f.relations, func(r *relation) bool {
		return slices.ContainsFunc(diff.Find(diff.KindField, r.residual), func(jet diff.Expr) bool {
			return diff.Partial(diff.Unfiltered(r.residual)[0], jet).Has(diff.KindField)
		})
	})
}
