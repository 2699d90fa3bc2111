package solvers

import "cmp"

// lagrangianRounds returns how often the stages are run.
func (r *run) lagrangianRounds() int {
	const usual = 5
	if r.whole.Train.LagrangianStep == 0 {
		return 1
	}
	return cmp.Or(r.whole.Train.LagrangianRounds, usual)
}

// moveMultiplier takes a step of dual ascent: the factor on the conditions gains in proportion to their loss without it.
func (f *fit) moveMultiplier() {
	multiplier, misfit := f.multiplier, 0.0
	f.multiplier = 1
	f.weigh()
	for i, r := range f.relations {
		if r.kind == Condition {
			misfit += r.weight * f.best.meanSquares[i]
		}
	}
	f.multiplier = max(0, multiplier+f.system.Train.LagrangianStep*misfit)
	f.weigh()
}
