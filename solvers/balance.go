package solvers

import (
	"cmp"
	"math"
)

// With noisy data, no fixed weight suits the equations: too low, and the fields bend to fit the noise; too high, and
// they settle on whatever satisfies the equations most easily. So the physics (equations and conditions) starts
// light, and gains weight with the data's misfit. Among the data, a quantity that is fitted worse counts for less.

const (
	// valueWeight is that of conditions and data beside equations, whose derivatives magnify the same error.
	valueWeight = 30
	// The factors on the physics that suit data that are fitted exactly, and a misfit as large as their own spread.
	cleanWeight, noiseWeight = 0.25, 250
	heaviest                 = 1e6
	// negligibleShare is a share of the data's loss so small that the physics holds as well as it needs to.
	negligibleShare = 1e-3
	// largeUnderfit is a share of the data's variance that the fields must not leave unexplained.
	largeUnderfit = 0.01
)

// weigh sets the weight of each relation.
func (f *fit) weigh() {
	for _, r := range f.relations {
		if r.weight = r.given; r.kind == Condition {
			r.weight *= f.multiplier
		}
		switch {
		case f.scales == nil || f.system.Train.Balance == "equal":
		case r.kind == Equation:
			r.weight *= f.physics
		case r.kind == Condition:
			r.weight *= f.physics * valueWeight
		default:
			r.weight *= cmp.Or(r.trust, 1) * valueWeight
		}
	}
}

func (f *fit) hasPhysics() bool { return f.sources[0].kind != Data }

func (f *fit) balances() bool {
	return f.scales != nil && len(f.system.Data) > 0 && f.hasPhysics() && cmp.Or(f.system.Train.Balance, "auto") == "auto"
}

// physicsShare returns the physics' part of the best loss over the data's.
func (f *fit) physicsShare() float64 {
	var data, physics float64
	for i, r := range f.relations {
		if r.kind == Data {
			data += r.weight * f.best.meanSquares[i]
		} else {
			physics += r.weight * f.best.meanSquares[i]
		}
	}
	return physics / data
}

// typicalMisfit returns the geometric mean of the observed quantities' mean squares, or of their stated noise if that is more.
func (f *fit) typicalMisfit(meanSquares []float64) float64 {
	sum, n := 0.0, 0.0
	for i, r := range f.relations {
		if r.kind == Data {
			sum, n = sum+math.Log(max(meanSquares[i], square(r.sigma/r.scale), 1e-30)), n+1
		}
	}
	return math.Exp(sum / n)
}

// suitedWeight returns the factor on the physics that suits the data's misfit.
func (f *fit) suitedWeight(meanSquares []float64) float64 {
	return max(cleanWeight, noiseWeight*math.Pow(f.typicalMisfit(meanSquares), 2.0/3))
}

// balance sets the factor on the physics, and the trust in each observed quantity whose noise is not stated.
func (f *fit) balance(physics float64, meanSquares []float64) {
	const most = 10.0 // either way
	typical := f.typicalMisfit(meanSquares)
	for i, r := range f.relations {
		if r.kind == Data && r.sigma == 0 {
			r.trust = min(max(typical/meanSquares[i], 1/most), most)
		}
	}
	f.physics = physics
	f.weigh()
}

// easeIn moves the weights towards those that suit the data, which it reaches a third of the way through a stage.
func (f *fit) easeIn(meanSquares []float64, done float64) {
	f.balance(math.Pow(f.suitedWeight(meanSquares), min(1, 3*done)), meanSquares)
}

// tighter returns the next factor on the physics, once an optimiser has done what it can with the present one, or else 0.
// Beyond the factor that suits the misfit, it rises only while each rise leaves the physics a smaller share of the loss.
func (f *fit) tighter() float64 {
	const step = 10
	if !f.balances() || f.atNoise() {
		return 0
	}
	if suited := f.suitedWeight(f.best.meanSquares); 2*f.physics < suited {
		return min(suited, step*f.physics)
	}
	if f.overruled() || f.interpolated() || f.belowNoise() {
		return step * f.physics
	}
	if share := f.physicsShare(); share < 2 && share < f.tightened/1.5 && f.physics < heaviest {
		return step * f.physics
	}
	return 0
}

// overruled reports whether some relation is badly missed so that the data can be fitted much better.
func (f *fit) overruled() bool {
	const badly = 0.1 * 0.1
	var data, physics float64
	for i, r := range f.relations {
		if r.kind == Data {
			data = max(data, r.given*f.best.meanSquares[i])
		} else {
			physics = max(physics, r.given*f.best.meanSquares[i])
		}
	}
	return physics > max(badly, data/10) && f.physics < noiseWeight
}

// belowNoise reports whether every quantity is fitted more closely than its stated noise, while the physics could still give way to more weight.
func (f *fit) belowNoise() bool {
	for i, r := range f.relations {
		if r.kind == Data && f.best.meanSquares[i] >= square(r.sigma/r.scale) {
			return false
		}
	}
	return f.physicsShare() < 1 && f.physics < heaviest
}

// interpolated reports whether the fields bend to pass through the data: the physics has most of the loss, and a wider network did not help.
func (f *fit) interpolated() bool {
	return f.inVain && f.physicsShare() >= 1 && f.physics < heaviest/100
}

// tighten takes the next factor, if there is one.
func (f *fit) tighten() bool {
	next := f.tighter()
	if next == 0 {
		return false
	}
	if 2*f.physics >= f.suitedWeight(f.best.meanSquares) && !f.overruled() && !f.interpolated() && !f.belowNoise() {
		if f.tightened = f.physicsShare(); f.underfit() > largeUnderfit {
			f.tightened = 0 // more weight would only buy the physics at the data's cost
			return false
		}
	}
	f.balance(next, f.best.meanSquares)
	return true
}

// atNoise reports whether the data's misfit is nearly all of the loss.
func (f *fit) atNoise() bool {
	return f.hasPhysics() && f.physicsShare() < negligibleShare || f.inVain && f.physicsShare() < 10*negligibleShare
}
