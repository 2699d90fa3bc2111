package solvers

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/internal/phase"
	"github.com/jetpinn/jetpinn/solvers/optim"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// stage is one optimiser's part of a run, with nothing left to choose.
type stage struct {
	problem.Stage
	until float64 // on the run's clock
	// redraw is the number of iterations between fresh points, or 0 to keep the first.
	redraw int
	// tolerance is the square root of the validation loss that ends the run.
	tolerance float64
	// automatic marks the stages that the solver has planned, which are reported as one.
	automatic bool
	// slow, if set, is asked after each validation whether that recent gain is too little to go on.
	slow func(gain float64) bool
}

// stochastic reports whether the stage takes a fresh batch at every step.
func (s stage) stochastic() bool { return s.Optimizer == "adam" || s.Optimizer == "soap" }

// ending is why a stage ended.
type ending string

const (
	converged   ending = "the validation loss reached the tolerance"
	counted     ending = "the limit on iterations was reached"
	outOfTime   ending = "the time was used up"
	outOfEffort ending = "the effort allowed was used up; --time buys more"
	stalled     ending = "no step lowers the loss any further"
	fitted      ending = "the data are fitted as closely as the equations allow"
	slowed      ending = "progress had become slow"
	diverged    ending = "the loss stopped being finite; a lower learning_rate may help"
	interrupted ending = "interrupted"
)

// session is a stage under way.
type session struct {
	*fit
	stage
	training, validation, candidates *feed
	optimizer                        optimizer
	setRate                          func(float64)

	iteration           int
	pace                pace
	began, wall         float64   // on the run's clock, and on the wall's
	stepWork            float64   // the optimiser's own
	validated, validate float64   // the work at the last validation, and of one
	trained             []float64 // the mean squares on the training points at the last step
}

// train runs a stage from the best weights so far, and leaves the best weights in f.trial.
func (f *fit) train(st stage) (ending, error) {
	if end, replayed := f.replay(st); replayed {
		return end, nil
	}
	stop := f.tick()
	if f.clock.real && f.affordsErrors() {
		st.until = min(st.until, f.clock.budget-f.errorsCost())
	}
	s, err := f.begin(st)
	if err != nil {
		return "", err
	}
	s.resume()
	s.pause(stop, s)
	s.pool.Label(phase.Sampling)
	end, err := s.loop()
	s.pool.Label(phase.Setup)
	copy(f.trial.weights, f.best.weights)
	if lm, ok := s.optimizer.(*optim.LevenbergMarquardt); ok {
		f.damping = lm.Damping()
	}
	summary := Stage{st.Optimizer, st.Precision, len(f.trial.weights), s.training.size(), s.iteration, f.clock.wall() - s.wall, string(end)}
	if last := len(f.stages) - 1; st.automatic && last >= 0 {
		summary.Iterations, summary.Seconds = summary.Iterations+f.stages[last].Iterations, summary.Seconds+f.stages[last].Seconds
		f.stages = f.stages[:last]
	}
	if f.stages = append(f.stages, summary); err == nil {
		f.finish(st, end)
	}
	return end, err
}

func (f *fit) begin(st stage) (*session, error) {
	s := &session{fit: f, stage: st, began: f.clock.now(), wall: f.clock.wall()}
	if err := f.checkMemory(st.Optimizer, len(f.trial.weights)); err != nil {
		return nil, err
	}
	objective, method := f.compile(st.Precision), geom.LowDiscrepancy
	if f.system.Train.Sampling == "random" {
		method = geom.Random
	}
	s.training = f.newFeed(objective, s.counts(), method)
	s.candidates = f.newFeed(objective.Sibling(), s.counts(), method)
	s.validation = f.testFeed(objective.Sibling(), max(2048, min(2*s.Points, 16384)), streamValidation)
	s.reweigh()
	s.chooseOptimizer()
	f.best.loss = math.Inf(1)
	if s.check(); !finite(f.best.loss) {
		return nil, s.validation.explain(f.trial.weights)
	}
	if s.training.draw(f.random); s.redraw > 0 && f.damping > 0 {
		s.training.drawByResidual(s.candidates, f.trial.weights, f.random)
	}
	s.count()
	return s, nil
}

// counts returns the number of points that each source has in a step.
func (s *session) counts() []int {
	if !s.stochastic() {
		counts := s.pointCounts(s.Points, s.BoundaryPoints)
		for i := range counts {
			counts[i] = int(float64(counts[i]) * s.plenty[i])
		}
		return counts
	}
	counts := s.pointCounts(s.Batch*s.stencilSize(), s.BoundaryPoints)
	for i, source := range s.sources {
		switch source.kind {
		case Data:
			counts[i] = s.DataBatch
		case Equation:
			counts[i] = s.Batch
		case Condition:
		}
	}
	return counts
}

// reweigh gives the objectives the relations' weights. Losses from before do not compare with those to come.
func (s *session) reweigh() {
	s.giveWeights()
	s.conflicts.restart()
}

func (s *session) giveWeights() {
	weights := s.weights()
	s.training.objective.SetWeights(weights)
	s.validation.objective.SetWeights(weights)
}

// addPoints gives more points to each source whose residuals are far larger away from those that it has.
func (s *session) addPoints() {
	const gap, most = 10, 4
	first := 0
	for i, stream := range s.training.streams {
		var trained, fresh float64
		for j, r := range stream.relations {
			trained, fresh = trained+r.weight*s.trained[first+j], fresh+r.weight*s.validation.objective.MeanSquares()[first+j]
		}
		first += len(stream.relations)
		if stream.rows == nil && fresh > gap*trained && fresh > s.latest/4 && s.plenty[i] < most {
			s.plenty[i] *= 1.2
			stream.count += stream.count / 5
		}
	}
}

// done returns the share of the stage that is over.
func (s *session) done() float64 {
	share := (s.clock.now() - s.began) / (s.until - s.began)
	if s.until <= s.began {
		share = 1
	}
	if s.Iterations > 0 {
		share = max(share, float64(s.iteration)/float64(s.Iterations))
	}
	return share
}

// runDone estimates the share of the run that is over.
func (s *session) runDone() float64 {
	if s.automatic {
		return s.clock.now() / s.clock.budget
	}
	return (float64(len(s.stages)) + s.done()) / float64(max(1, s.planned))
}

func (s *session) loop() (ending, error) {
	for s.best.loss > s.tolerance*s.tolerance {
		s.pause(s.tick(), s)
		end, err := s.step()
		if err != nil {
			return "", err
		}
		checkShare := 0.05 // of the work, at most
		if s.iteration > 1000 {
			checkShare = 0.015
		}
		redrawing := !s.stochastic() && s.redraw > 0 && s.iteration%s.redraw == 0
		if end == "" && !redrawing && (s.clock.work-s.validated)*checkShare < s.validate && s.iteration%500 != 0 {
			continue
		}
		if s.check(); end == "" && s.slow != nil && s.slow(s.pace.gain(s.iteration, s.best.loss)) {
			end = slowed
		}
		if end != "" && s.best.loss > s.tolerance*s.tolerance {
			return end, nil
		}
		if s.stochastic() && s.balances() {
			s.easeIn(s.validation.objective.MeanSquares(), s.done())
			s.reweigh()
			s.best.loss = floats.Dot(s.weights(), s.best.meanSquares)
		}
		if redrawing {
			s.addPoints()
			s.training.drawByResidual(s.candidates, s.trial.weights, s.random)
			s.optimizer.Refresh()
			s.count()
		}
	}
	return converged, nil
}

// step takes one iteration, unless the stage is over.
func (s *session) step() (ending, error) {
	switch {
	case s.interrupted:
		return interrupted, nil
	case s.Iterations > 0 && s.iteration >= s.Iterations:
		return counted, nil
	case s.clock.real && s.clock.now()+(s.clock.now()-s.began)/float64(max(1, s.iteration)) >= s.until:
		return outOfTime, nil
	case !s.clock.real && s.done() >= 1:
		return outOfEffort, nil
	}
	if s.stochastic() {
		s.training.draw(s.random)
		s.setRate(s.LearningRate * schedules[s.Schedule].Factor(s.done()))
	}
	s.pool.Label(phase.Optimiser)
	_, err := s.optimizer.Step(s.trial.weights)
	s.pool.Label(phase.Sampling)
	s.clock.work += s.stepWork
	s.count()
	switch {
	case errors.Is(err, optim.ErrStalled):
		return stalled, nil
	case err != nil && s.stochastic() && s.training.finiteAt(s.best.weights):
		return diverged, nil
	case err != nil:
		return "", s.training.explain(s.trial.weights)
	}
	s.iteration++
	s.trained = append(s.trained[:0], s.training.objective.MeanSquares()...)
	s.record(s.Optimizer, s.trained, s.runDone())
	return "", nil
}

// count puts the objective's latest work on the clock.
func (s *session) count() { s.clock.work += s.training.objective.TakeWork() }

// check validates the current weights, and keeps them if they are the best.
func (s *session) check() {
	s.count()
	before := s.clock.work
	s.latest = s.validation.objective.Loss(s.trial.weights)
	s.count()
	s.validated, s.validate = s.clock.work, s.clock.work-before
	if s.latest < s.best.loss {
		s.best.loss = s.latest
		s.best.weights = append(s.best.weights[:0], s.trial.weights...)
		s.best.training = append(s.best.training[:0], s.trained...)
		s.best.meanSquares = append(s.best.meanSquares[:0], s.validation.objective.MeanSquares()...)
	}
}
