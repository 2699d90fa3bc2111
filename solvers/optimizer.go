package solvers

import (
	"github.com/jetpinn/jetpinn/solvers/optim"
)

var schedules = map[string]optim.Schedule{
	"cosine":      {Decay: optim.Cosine, WarmUp: 0.01},
	"exponential": {Decay: optim.Exponential},
	"constant":    {},
}

// optimizer is one whose state can go in a checkpoint.
type optimizer interface {
	optim.Optimizer
	State() optim.State
}

// chooseOptimizer makes the stage's optimiser, and notes the work of one of its steps.
func (s *session) chooseOptimizer() {
	var f optim.Objective = s.training.objective
	if s.SquareRoot && !s.stochastic() {
		f = optim.SquareRoot(f)
	}
	n := len(s.trial.weights)
	size := float64(n)
	switch s.Optimizer {
	case "lm":
		s.optimizer = optim.NewLevenbergMarquardt(s.training.objective, n, optim.LMOptions{InitialDamping: min(s.damping, 1e-5)})
	case "bfgs":
		s.optimizer, s.stepWork = optim.NewBFGS(f, n, s.pool, optim.QuasiNewtonOptions{Restarts: s.Restarts}), 8*size*size
	case "ssbroyden":
		s.optimizer, s.stepWork = optim.NewSelfScaledBroyden(f, n, s.pool, optim.QuasiNewtonOptions{Restarts: s.Restarts}), 8*size*size
	case "lbfgs":
		s.optimizer, s.stepWork = optim.NewLBFGS(f, n, optim.LBFGSOptions{Restarts: s.Restarts}), 4000*size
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
		soap := optim.NewSOAP(f, n, blocks, s.pool, optim.SOAPOptions{})
		s.optimizer, s.setRate = soap, soap.SetRate
	default:
		adam := optim.NewAdam(f, n, optim.AdamOptions{})
		s.optimizer, s.setRate, s.stepWork = adam, adam.SetRate, 200*size
	}
}
