package solvers

import (
	"cmp"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

// outgrown reports whether the data hold far more detail than the first networks do, in so many dimensions
// that Levenberg-Marquardt could not afford networks that would.
func (f *fit) outgrown() bool {
	given := slices.ContainsFunc(f.system.Networks, func(n problem.NamedNetwork) bool { return n.Hidden != nil })
	return f.system.Train.Optimizer != "lm" && !given && f.start == nil && len(f.system.Data) > 0 && len(f.system.Coordinates) >= 3 && f.underfit() > largeUnderfit
}

// trainWide starts again with wide networks and a stochastic optimiser. If the data repeat in time, the networks see their phase too.
func (f *fit) trainWide(until float64) (ending, error) {
	if f.cycle == nil {
		f.cycle = findCycle(f.system, f.sources, true)
	}
	f.trial = f.newTrial(networkSettings(f.system, f.wideWidth(until-f.clock.now())), firstSlope)
	st := f.complete(problem.Stage{Optimizer: "soap", Precision: cmp.Or(f.system.Train.Precision, "float32")})
	st.until = until
	return f.train(st)
}

// wideWidth returns the width that a stochastic optimiser trains best in so many seconds.
func (f *fit) wideWidth(seconds float64) int {
	most := 128
	if len(f.system.Unknowns) > 0 {
		most = 40 // standard errors need JᵀJ
	}
	return min(most, max(24, 8*int(math.Round(2*math.Pow(max(seconds, 0), 0.25)))))
}
