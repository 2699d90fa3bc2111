package solvers

import (
	"math"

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
			gain := pace.gain(iteration, f.best.loss, f.physics)
			switch {
			case f.atNoise():
				return gain < 1.002
			case f.best.loss > knob("high", 1e-6):
				return gain < knob("slowhigh", 1.15) && (affordable() || top < len(ladder))
			}
			return gain < knob("slow", 1.5) && (affordable() || nearly() || top < len(ladder))
		}
		end, err := f.train(st)
		if !f.measured && (end == converged || end == slowed && (f.rung > 0 || f.atNoise())) {
			if err := f.remeasure(); err != nil {
				return "", err
			}
			continue
		}
		if end == slowed && f.atNoise() {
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

// atNoise reports whether the physics has all the weight that it can get, and still the data's misfit is nearly all of the loss.
func (f *fit) atNoise() bool {
	data, physics := f.split(f.best.meanSquares)
	return physics < knob("kappa", 0.02)*data && (f.physics*1.2 >= knob("most", 1e4) || physics == 0)
}

// pace measures progress.
type pace struct {
	losses  []float64 // the least by each iteration
	physics float64
}

// gain returns the factor by which the root of the loss has fallen lately, or +Inf if it is too soon to say.
func (p *pace) gain(iteration int, loss, physics float64) float64 {
	if physics != p.physics {
		clear(p.losses)
		p.physics = physics
	}
	for len(p.losses) <= iteration {
		p.losses = append(p.losses, loss)
	}
	then := iteration - int(knob("lately", 10))
	if then < 0 || p.losses[then] == 0 {
		return math.Inf(1)
	}
	return math.Sqrt(p.losses[then] / loss)
}
