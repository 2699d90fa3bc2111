package solvers

import (
	"cmp"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

// ladder is the widths that a network grows through. Each rung has about 1.6 times the weights of the one before.
var ladder = []int{10, 13, 16, 20, 25, 32, 40, 50, 64}

// refine trains with Levenberg-Marquardt, and widens the networks whenever progress is slow and the time left
// pays for enough steps with more weights. It stays on the rungs below top.
func (f *fit) refine(until, tolerance float64, top int) (ending, error) {
	for {
		st := f.complete(problem.Stage{})
		st.Optimizer, st.Precision, st.until, st.tolerance, st.automatic = "lm", "float64", until, tolerance, true
		if !f.measured {
			st.tolerance = max(tolerance, knob("measureat", 2e-2))
		}
		var wider *trial
		if f.rung+1 < top {
			f.rung++
			wider = f.newTrial(f.networks(ladder[f.rung]))
			f.rung--
		}
		began, first := f.clock.now(), f.iterations
		affordable := func() bool {
			if wider == nil || len(wider.weights) == len(f.trial.weights) || f.checkMemory("lm", len(wider.weights)) != nil {
				return false
			}
			size := len(wider.weights)
			dearer := f.iterationCost(size, f.interiorPoints(size)) / f.iterationCost(len(f.trial.weights), st.Points)
			return (f.clock.now()-began)/float64(max(1, f.iterations-first))*dearer*knob("afford", 100) < until-f.clock.now()
		}
		nearly := func() bool {
			return top == len(ladder) && f.system.Train.Tolerance == 0 && math.Sqrt(f.best.loss) < knob("nearly", 10)*tolerance
		}
		var pace pace
		st.slow = func(iteration int) bool {
			gain := pace.gain(iteration, f.best.loss)
			switch {
			case f.atNoise():
				return gain < 1.002
			case f.balances() && gain < knob("slowdata", 1.05) && (!f.measured || f.tighter() > 0):
				return true
			case f.best.loss > knob("high", 1e-6):
				return gain < knob("slowhigh", 1.15) && (affordable() || top < len(ladder))
			}
			return gain < knob("slow", 1.5) && (affordable() || nearly() || top < len(ladder))
		}
		end, err := f.train(st)
		if !f.measured && end == slowed && f.outgrown() {
			return f.trainWide(until)
		}
		if !f.measured && (end == converged || end == slowed && (f.rung > 0 || len(f.system.Data) > 0)) {
			if err := f.remeasure(); err != nil {
				return "", err
			}
			continue
		}
		if (end == slowed || end == stalled) && f.tighten() {
			continue
		}
		if (end == slowed || end == stalled) && f.atNoise() {
			return fitted, nil
		}
		if end == slowed && nearly() {
			return converged, nil
		}
		if end == slowed && f.rung < 3 && f.findCorners(!affordable()) {
			f.restart()
			continue
		}
		if err != nil || end != slowed && end != stalled || !affordable() {
			return end, err
		}
		wider.inherit(f.trial)
		f.trial, f.rung, f.damping = wider, f.rung+1, f.damping*knob("redamp", 100)
	}
}

// pace measures progress.
type pace struct {
	losses []float64 // the least by each iteration
}

// gain returns the factor by which the root of the loss has fallen lately, or +Inf if it is too soon to say.
func (p *pace) gain(iteration int, loss float64) float64 {
	for len(p.losses) <= iteration {
		p.losses = append(p.losses, loss)
	}
	then := iteration - int(knob("lately", 10))
	if then < 0 || p.losses[then] == 0 {
		return math.Inf(1)
	}
	return math.Sqrt(p.losses[then] / loss)
}

// outgrown reports whether the data hold far more detail than the first networks do, in so many dimensions
// that Levenberg-Marquardt could not afford networks that would.
func (f *fit) outgrown() bool {
	train := f.system.Train
	given := slices.ContainsFunc(f.system.Networks, func(n problem.NamedNetwork) bool { return n.Hidden != nil })
	return train.Optimizer != "lm" && !given && len(f.system.Coordinates) >= 3 && f.underfit() > largeUnderfit
}

// trainWide starts again with wide networks and a stochastic optimiser. If the data repeat in time, the networks see their phase too.
func (f *fit) trainWide(until float64) (ending, error) {
	if f.cycle == nil {
		f.cycle = findCycle(f.system, f.sources, true)
	}
	f.trial = f.newTrial(f.networks(f.wideWidth(until - f.clock.now())))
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
	return min(most, max(24, 8*int(math.Round(knob("wide", 2)*math.Pow(seconds, 0.25)))))
}
