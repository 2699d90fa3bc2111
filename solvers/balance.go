package solvers

// With noisy data, no fixed weight suits the equations: too low, and the fields bend to fit the noise; too high,
// and they settle on whatever satisfies the equations most easily. So the weight of equations and conditions
// rises, a step at a time, for as long as their part of the loss is a very small share of the data's.

// weigh sets the weight of each relation.
func (f *fit) weigh() {
	for _, r := range f.relations {
		r.weight = r.given
		switch {
		case f.scales == nil:
		case r.kind == Equation:
			r.weight *= f.physics * knob("ew", 1)
		case r.kind == Condition:
			r.weight *= f.physics * knob("bw", 100)
		default:
			r.weight *= knob("dw", 1)
		}
	}
}

// split returns the data's part of the loss, and the rest.
func (f *fit) split(meanSquares []float64) (data, physics float64) {
	for i, r := range f.relations {
		if r.kind == Data {
			data += r.weight * meanSquares[i]
		} else {
			physics += r.weight * meanSquares[i]
		}
	}
	return data, physics
}

// balance moves the weight of the physics, by at most a factor, and reports whether it did.
func (f *fit) balance(meanSquares []float64, factor float64) bool {
	data, physics := f.split(meanSquares)
	if f.scales == nil || f.system.Train.Balance == "none" || data == 0 || physics == 0 {
		return false
	}
	was, wanted := f.physics, knob("kappa", 0.02)*data/physics
	f.physics = min(max(f.physics*min(max(wanted, 1/factor), factor), 1), knob("most", 1e4))
	if f.physics > was/1.2 && f.physics < was*1.2 {
		f.physics = was
		return false
	}
	f.weigh()
	return true
}
