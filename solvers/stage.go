package solvers

import (
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/jetpinn/jetpinn/solvers/internal/loss"
	"github.com/jetpinn/jetpinn/solvers/optim"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// stage is one optimiser's part of a run, with nothing left to choose.
type stage struct {
	problem.Stage
	until float64 // on the run's clock
	// redraw is the number of iterations between fresh points, or 0 to keep the first.
	redraw int
	// slow, if set, is asked after each validation whether progress is too slow to go on.
	slow func(iteration int, best float64) bool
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
	slowed      ending = "progress had become slow"
	diverged    ending = "the loss stopped being finite; a lower learning_rate may help"
	interrupted ending = "interrupted"
)

// session is a stage under way.
type session struct {
	*run
	stage
	training, validation, candidates *feed
	optimizer                        optim.Optimizer
	setRate                          func(float64)

	iteration           int
	began               float64 // on the run's clock
	counted             float64 // the objective's work that is on the clock
	stepWork            float64 // the optimiser's own
	validated, validate float64 // the work at the last validation, and of one
}

// train runs a stage from the best weights so far, and leaves the best weights in r.trial.
func (r *run) train(st stage) (ending, error) {
	wall := r.clock.wall()
	s, err := r.begin(st)
	if err != nil {
		return "", err
	}
	end, err := s.loop()
	copy(r.trial.weights, r.best.weights)
	points := 0
	for i, source := range r.sources {
		points += s.training.points[i].len() * max(1, source.filter.size())
	}
	r.stages = append(r.stages, Stage{st.Optimizer, st.Precision, len(r.trial.weights), points, s.iteration, r.clock.wall() - wall, string(end)})
	return end, err
}

func (r *run) begin(st stage) (*session, error) {
	s := &session{run: r, stage: st, began: r.clock.now()}
	if err := r.checkMemory(st.Optimizer, len(r.trial.weights)); err != nil {
		return nil, err
	}
	objective := r.compile(st.Precision)
	s.training = r.newFeed(objective, r.pointCounts(st.Points, st.BoundaryPoints))
	s.validation = r.newFeed(objective.Sibling(), r.validationCounts())
	s.candidates = r.newFeed(objective.Sibling(), r.pointCounts(int(knob("cand", 4))*st.Points, 0))
	if st.stochastic() {
		s.training.counts = r.pointCounts(st.Batch, st.BoundaryPoints)
		for i, source := range r.sources {
			if s.training.batches[i] = st.DataBatch; source.kind == Equation {
				s.training.batches[i] = st.Batch
			}
		}
	}
	s.training.draw(r.random.Uint64())
	s.validation.drawValidation(newRandom(r.system.Train.Seed, streamValidation).Uint64())
	s.reweigh()
	s.chooseOptimizer()
	r.conflicts.restart()
	r.best.loss = math.Inf(1)
	if s.check(); !finite(r.best.loss) {
		return nil, s.validation.explain(r.trial.weights)
	}
	return s, nil
}

// compile returns the loss of the current trial.
func (r *run) compile(precision string) loss.Objective {
	var terms []loss.Term
	for _, source := range r.sources {
		terms = append(terms, source.term(r.trial))
	}
	if precision == "float32" {
		return loss.New[float32](&r.trial.Graph, coordinateLeaves(r.system), terms, r.pool)
	}
	return loss.New[float64](&r.trial.Graph, coordinateLeaves(r.system), terms, r.pool)
}

func (s *session) reweigh() {
	var weights []float64
	for _, r := range s.relations {
		weights = append(weights, r.weight)
	}
	s.training.objective.SetWeights(weights)
	s.validation.objective.SetWeights(weights)
}

func (s *session) chooseOptimizer() {
	var f optim.Objective = s.training.objective
	if s.SquareRoot && !s.stochastic() {
		f = optim.SquareRoot(f)
	}
	n := len(s.trial.weights)
	size := float64(n)
	switch s.Optimizer {
	case "lm":
		s.optimizer = optim.NewLevenbergMarquardt(s.training.objective, n, optim.LMOptions{InitialDamping: knob("lam0", 1e-5)})
	case "bfgs":
		s.optimizer, s.stepWork = optim.NewBFGS(f, n, s.pool, optim.QuasiNewtonOptions{}), 8*size*size
	case "ssbroyden":
		s.optimizer, s.stepWork = optim.NewSelfScaledBroyden(f, n, s.pool, optim.QuasiNewtonOptions{}), 8*size*size
	case "lbfgs":
		s.optimizer, s.stepWork = optim.NewLBFGS(f, n, optim.LBFGSOptions{}), 4000*size
	case "soap":
		var blocks []optim.Block
		for i := range s.trial.Networks {
			for _, shape := range s.trial.Networks[i].Shapes() {
				if shape.Sources > 0 {
					blocks = append(blocks, optim.Block{Offset: s.trial.Offset(i) + shape.Weights, Rows: shape.Width, Columns: shape.Sources})
					s.stepWork += 8 * float64(shape.Width*shape.Sources*(shape.Width+shape.Sources))
				}
			}
		}
		soap := optim.NewSOAP(f, n, blocks, s.pool, optim.SOAPOptions{Beta1: knob("beta1", 0.95), Beta2: knob("beta2", 0.99), Period: int(knob("period", 10))})
		s.optimizer, s.setRate = soap, soap.SetRate
	default:
		adam := optim.NewAdam(f, n, optim.AdamOptions{})
		s.optimizer, s.setRate, s.stepWork = adam, adam.SetRate, 200*size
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

func (s *session) loop() (ending, error) {
	for {
		end, err := s.step()
		if err != nil {
			return "", err
		}
		const checkShare = 0.05 // of the work, at most
		if end != "" || (s.clock.work-s.validated)*checkShare >= s.validate || s.iteration%100 == 0 {
			s.check()
			if s.best.loss <= s.tolerance*s.tolerance {
				end = converged
			} else if end == "" && s.slow != nil && s.slow(s.iteration, s.best.loss) {
				end = slowed
			}
		}
		if end != "" {
			return end, nil
		}
	}
}

// step takes one iteration, unless the stage is over.
func (s *session) step() (ending, error) {
	switch {
	case s.ctx.Err() != nil:
		return interrupted, nil
	case s.Iterations > 0 && s.iteration >= s.Iterations:
		return counted, nil
	case s.done() >= 1 && s.clock.real:
		return outOfTime, nil
	case s.done() >= 1:
		return outOfEffort, nil
	}
	if s.stochastic() {
		s.training.draw(s.random.Uint64())
		s.setRate(s.LearningRate * schedules[s.Schedule].Factor(s.done()))
	} else if s.redraw > 0 && s.iteration > 0 && s.iteration%s.redraw == 0 {
		s.training.drawByResidual(s.candidates, s.trial.weights, s.random.Uint64())
		s.optimizer.Refresh()
	}
	_, err := s.optimizer.Step(s.trial.weights)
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
	s.record(s.Optimizer, s.training.objective.MeanSquares(), s.done())
	if knob("trace", 0) > 0 && s.iteration%int(knob("trace", 0)) == 0 {
		d := 0.0
		if lm, ok := s.optimizer.(*optim.LevenbergMarquardt); ok {
			d = lm.Damping()
		}
		sc, _ := score(s.system, s.trial.model(s.system))
		fmt.Fprintf(os.Stderr, "%d P=%d t=%.3f train=%.2e val=%.2e lam=%.1e %.1e", s.iteration, len(s.trial.weights), s.clock.now(), math.Sqrt(s.history.last.Loss), math.Sqrt(s.latest), d, s.history.last.Terms)
		for _, f := range s.system.Fields {
			fmt.Fprintf(os.Stderr, " %s=%.2e", f.Name, sc[f.Name].RMS)
		}
		fmt.Fprintln(os.Stderr)
	}
	return "", nil
}

var schedules = map[string]optim.Schedule{
	"cosine":      {Decay: optim.Cosine, WarmUp: 0.01},
	"exponential": {Decay: optim.Exponential},
	"constant":    {},
}

// count puts the objective's latest work on the clock.
func (s *session) count() {
	work := s.training.objective.Work()
	s.clock.work, s.counted = s.clock.work+work-s.counted, work
}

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
		s.best.meanSquares = append(s.best.meanSquares[:0], s.validation.objective.MeanSquares()...)
	}
}
