package solvers

import (
	"cmp"
	"math"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

// ladder is the widths that a network grows through. Each rung has about 1.6 times the weights of the one before.
var ladder = []int{10, 13, 16, 20, 25, 32, 40, 50, 64}

const (
	// fewestSteps is how many iterations a wider network needs to be worth its cost.
	fewestSteps = 100
	// Progress is slow if ten iterations gain less than these factors on the root of the loss.
	slowGain, slowGainOnPlateau = 1.5, 1.15
)

// goal is what a fit is refined towards.
type goal struct {
	until     float64 // on the run's clock
	tolerance float64
	// rough is set for a trial that stays on the lowest rungs, and gives up when progress is slow.
	rough bool
}

// refine trains with Levenberg-Marquardt. Whenever progress is slow it looks for the cause: a bad start, scales or
// weights that are out, a singular corner, or else too small a network, which it widens if the time left pays for that.
func (f *fit) refine(g goal) (ending, error) {
	for {
		end, wider, err := f.climb(g)
		stuck := end == slowed || end == stalled
		if stuck && f.beforeGrowth > 0 {
			f.inVain, f.beforeGrowth = f.best.loss > 0.8*f.beforeGrowth && f.best.loss > closeMiss*closeMiss, 0
			f.inVain = f.inVain && (f.hasPhysics() || f.underfit() < largeUnderfit)
		}
		switch {
		case err == nil && !stuck && end != converged && (f.unreshape() || f.resumeBest()):
			// The run ended soon after a fresh start. The next climb only validates the better networks.
		case err != nil, !stuck && end != converged, end == converged && f.measured:
			return end, err
		case stuck && !f.measured && f.outgrown():
			return f.trainWide(g.until)
		case stuck && f.unreshape():
		case !g.rough && f.retry(stuck):
		case !f.measured && (end == converged || len(f.system.Data) > 0):
			if err := f.remeasure(); err != nil {
				return "", err
			}
		case f.tighten():
		case f.atNoise():
			return fitted, nil
		case f.nearly(g):
			return converged, nil
		case f.rung < 3 && f.start == nil && f.findCorners(wider == nil):
			f.restart()
		case wider != nil:
			wider.inherit(f.trial)
			f.beforeGrowth = f.best.loss
			const caution = 100 // the new units' first steps are long
			f.trial, f.rung, f.damping, f.settled = wider, f.rung+1, caution*f.damping, false
		case end == slowed && !g.rough:
			f.settled = true
		default:
			return end, nil
		}
	}
}

// climb trains until there is something to change. It returns the networks of the next rung, if they can be afforded.
func (f *fit) climb(g goal) (end ending, wider *trial, err error) {
	st := f.complete(problem.Stage{Optimizer: "lm", Precision: cmp.Or(f.system.Train.Precision, "float64")})
	st.until, st.tolerance, st.automatic = g.until, g.tolerance, true
	if !f.measured {
		st.tolerance = max(g.tolerance, roughEnoughToMeasure)
	}
	if f.rung+1 < len(ladder) && (!g.rough || f.rung == 0) {
		wider = f.newTrial(networkSettings(f.system, ladder[f.rung+1]), firstSlope)
	}
	began, first := f.clock.now(), f.iterations
	affordable := func() bool {
		if wider == nil || len(wider.weights) == len(f.trial.weights) || f.checkMemory("lm", len(wider.weights)) != nil {
			return false
		}
		size := len(wider.weights)
		dearer := f.iterationCost(size, f.interiorPoints(size)) / f.iterationCost(len(f.trial.weights), f.interiorPoints(len(f.trial.weights)))
		return (f.clock.now()-began)/float64(max(1, f.iterations-first))*dearer*fewestSteps < g.until-f.clock.now()
	}
	st.slow = func(gain float64) bool {
		least := slowGain
		switch {
		case f.atNoise():
			return gain < 1.002
		case f.balances() && gain < 1.05 && (!f.measured || f.tighter() > 0):
			return true
		case f.best.loss > 1e-6: // Features are found on plateaus, and small networks cross them cheaply.
			least = slowGainOnPlateau
		}
		return gain < least && (g.rough || !f.settled || f.nearly(g) || affordable())
	}
	if end, err = f.train(st); !affordable() {
		wider = nil
	}
	return end, wider, err
}

// nearly reports whether the loss is so close to the default tolerance that the rest is not worth a larger network.
func (f *fit) nearly(g goal) bool {
	const near = 8 // for each relation
	return !g.rough && f.measured && f.system.Train.Tolerance == 0 && math.Sqrt(f.best.loss/float64(len(f.relations))) < near*g.tolerance
}

// pace measures progress, from the least loss by each iteration.
type pace []float64

// gain returns the factor by which the root of the loss has fallen lately, or +Inf if it is too soon to say.
func (p *pace) gain(iteration int, loss float64) float64 {
	const lately = 10
	for len(*p) <= iteration {
		*p = append(*p, loss)
	}
	if iteration < lately {
		return math.Inf(1)
	}
	return math.Sqrt((*p)[iteration-lately] / loss)
}
