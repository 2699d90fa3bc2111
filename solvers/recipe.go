package solvers

import (
	"cmp"
	"fmt"
	"math"

	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const (
	defaultTolerance = 2e-7
	// Few points will do if they are drawn afresh every few iterations.
	residualsPerWeight, redrawEvery = 1.5, 5
)

// follow trains the fits that make up the model, as the problem's settings say or else automatically.
func (r *run) follow() (fits []*fit, end ending, err error) {
	f, err := r.newFit(nil)
	if err != nil {
		return nil, "", err
	}
	if err := f.chooseCycle(); err != nil {
		return nil, "", err
	}
	train := r.whole.Train
	refines := r.automatic() && f.complete(problem.Stage{}).Optimizer == "lm"
	const needs = "windows need initial values, scaling, and the optimiser lm with no stages, iterations, corner_weight or lagrangian_step; " +
		"and there can be no data or unknowns, and no place or [output] that changes with time"
	if r.start != nil && len(r.start.Members[0]) > 1 {
		// However wide its networks have grown, no other optimiser takes windows.
		if refines = refines || r.automatic() && cmp.Or(train.Optimizer, "auto") == "auto"; !refines || !f.evolves() {
			return nil, "", fmt.Errorf("%w: it has windows of time, but %s", ErrStart, needs)
		}
	}
	if train.Windows > 1 && (!refines || !f.evolves()) {
		return nil, "", r.whole.Errorf("train.windows", needs)
	}
	if refines {
		if f.evolves() {
			return r.march()
		}
		end, err = f.refine(goal{until: r.clock.budget, tolerance: r.tolerance()})
		return []*fit{f}, end, err
	}
	stages := train.Stages
	if len(stages) == 0 {
		stages = []problem.Stage{{}}
	}
	r.planned = len(stages) * r.lagrangianRounds()
	for i := range r.planned {
		if i > 0 && i%len(stages) == 0 {
			f.moveMultiplier()
		}
		st := f.complete(stages[i%len(stages)])
		st.until = r.clock.now() + (r.clock.budget-r.clock.now())/float64(r.planned-i)
		if st.Iterations > 0 && !r.clock.real && train.Effort == 0 {
			st.until = math.Inf(1)
		}
		if end, err = f.train(st); err != nil || end == converged || end == interrupted {
			break
		}
	}
	return []*fit{f}, end, err
}

// automatic reports whether the user has left the course of the run to the solver.
func (r *run) automatic() bool {
	return len(r.whole.Train.Stages) == 0 && r.whole.Train.Iterations == 0 && r.whole.Train.LagrangianStep == 0
}

// tolerance returns the square root of the loss at which a run ends. Given time, it is as low as rounding allows.
func (r *run) tolerance() float64 {
	if r.clock.real || r.whole.Train.Effort > 0 {
		return cmp.Or(r.whole.Train.Tolerance, 1e-12)
	}
	return cmp.Or(r.whole.Train.Tolerance, defaultTolerance)
}

// complete fills in what the user has left to the solver.
func (f *fit) complete(given problem.Stage) stage {
	base := f.system.Train.Stage
	st := stage{tolerance: f.tolerance(), Stage: problem.Stage{
		Optimizer:      cmp.Or(given.Optimizer, base.Optimizer, "auto"),
		Precision:      cmp.Or(given.Precision, base.Precision),
		Iterations:     int(math.Ceil(f.share * float64(cmp.Or(given.Iterations, base.Iterations)))),
		Points:         cmp.Or(given.Points, base.Points),
		BoundaryPoints: cmp.Or(given.BoundaryPoints, base.BoundaryPoints),
		Batch:          cmp.Or(given.Batch, base.Batch, max(32, 384/f.stencilSize())),
		DataBatch:      cmp.Or(given.DataBatch, base.DataBatch, 256),
		LearningRate:   cmp.Or(given.LearningRate, base.LearningRate),
		Schedule:       cmp.Or(given.Schedule, base.Schedule, "cosine"),
		SquareRoot:     given.SquareRoot || base.SquareRoot,
		Restarts:       cmp.Or(given.Restarts, base.Restarts),
	}}
	size := len(f.trial.weights)
	if st.Points == 0 {
		st.Points, st.redraw = f.interiorPoints(size), redrawEvery
	}
	if st.Optimizer == "auto" {
		st.Optimizer = "lm"
		const fewest = 30
		if f.checkMemory("lm", size) != nil || st.Precision == "float32" || fewest*f.iterationCost(size, st.Points) > max(f.clock.budget, defaultEffort) {
			st.Optimizer, st.Precision = "soap", cmp.Or(st.Precision, "float32")
		}
	}
	if st.Optimizer == "soap" {
		st.LearningRate = cmp.Or(st.LearningRate, 1e-2)
	}
	if st.Optimizer != "lm" && st.redraw > 0 { // a quasi-Newton step is cheap, and curvature is learnt over many
		st.Points, st.redraw = 3*st.Points, 50*st.redraw
	}
	st.Precision, st.LearningRate = cmp.Or(st.Precision, "float64"), cmp.Or(st.LearningRate, 3e-3)
	return st
}

// stencilSize returns the number of points behind each residual of an equation.
func (f *fit) stencilSize() int {
	if f.sources[0].kind != Equation {
		return 1
	}
	return f.sources[0].groupSize()
}

// interiorPoints returns the number of points for each place with equations that gives somewhat more residuals than weights.
func (f *fit) interiorPoints(size int) int {
	equations := 1
	for _, s := range f.sources {
		if s.kind == Equation {
			equations = max(equations, len(s.relations))
		}
	}
	whole := 2 * kernels.Lanes[float64]()
	return whole * int(math.Ceil(residualsPerWeight*float64(size)/float64(equations*whole)))
}

// iterationCost estimates the seconds that Levenberg-Marquardt takes for a step.
func (f *fit) iterationCost(size, interior int) float64 {
	const perPoint = 600 // operations for each weight, in the passes through the networks
	weights, work := float64(size), 0.0
	for i, count := range f.pointCounts(interior, 0) {
		s := f.sources[i]
		points := float64(cmp.Or(count, s.rows.len())) * f.plenty[i]
		work += points * weights * (float64(len(s.relations))*weights + perPoint*float64(s.groupSize()))
	}
	return (work + weights*weights*weights/2) / nominalRate
}

// firstWidth returns the width of the hidden layers that the user has not given.
func (f *fit) firstWidth() int {
	train := f.system.Train
	optimizer := cmp.Or(train.Optimizer, "auto")
	switch {
	case optimizer == "adam" || optimizer == "soap" || optimizer == "auto" && train.Precision == "float32":
		return f.wideWidth(f.clock.budget)
	case (optimizer == "auto" || optimizer == "lm") && f.automatic():
		return ladder[0]
	}
	return ladder[2]
}

// networkSettings returns those of each network, with that width where they give none.
func networkSettings(system *problem.System, width int) []problem.Network {
	var settings []problem.Network
	for _, named := range system.Networks {
		settings = append(settings, named.Completed(width))
	}
	return settings
}
