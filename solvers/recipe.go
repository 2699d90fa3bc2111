package solvers

import (
	"cmp"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/solvers/internal/loss"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// follow runs the stages.
func (r *run) follow() (end ending, err error) {
	train := r.system.Train
	r.trial = r.newTrial(r.networks(int(knob("width", 12))), newRandom(train.Seed, streamWeights))
	stages := train.Stages
	if len(stages) == 0 {
		stages = []problem.Stage{{}}
	}
	for i, given := range stages {
		st := r.complete(given)
		st.until = r.clock.now() + (r.clock.budget-r.clock.now())/float64(len(stages)-i)
		if st.Iterations > 0 && !r.clock.real && train.Effort == 0 {
			st.until = math.Inf(1)
		}
		if end, err = r.train(st); err != nil || end == converged || end == interrupted {
			break
		}
	}
	return end, err
}

func (r *run) complete(given problem.Stage) stage {
	base := r.system.Train.Stage
	st := stage{Stage: problem.Stage{
		Optimizer:      cmp.Or(given.Optimizer, base.Optimizer, "auto"),
		Precision:      cmp.Or(given.Precision, base.Precision, "float64"),
		Iterations:     cmp.Or(given.Iterations, base.Iterations),
		Points:         cmp.Or(given.Points, base.Points),
		BoundaryPoints: cmp.Or(given.BoundaryPoints, base.BoundaryPoints),
		Batch:          cmp.Or(given.Batch, base.Batch, 512),
		DataBatch:      cmp.Or(given.DataBatch, base.DataBatch, 512),
		LearningRate:   cmp.Or(given.LearningRate, base.LearningRate, 3e-3),
		Schedule:       cmp.Or(given.Schedule, base.Schedule, "cosine"),
		SquareRoot:     given.SquareRoot || base.SquareRoot,
	}}
	if st.Optimizer == "auto" {
		st.Optimizer = "lm"
	}
	if st.Points == 0 {
		equations := 1
		for _, s := range r.sources {
			if s.kind == Equation {
				equations = max(equations, len(s.relations))
			}
		}
		whole := 2 * kernels.Lanes[float64]()
		st.Points = whole * int(math.Ceil(knob("rows", 1.5)*float64(len(r.trial.weights))/float64(equations*whole)))
		st.redraw = int(knob("redraw", 5))
	}
	return st
}

func (r *run) networks(width int) []problem.Network {
	var settings []problem.Network
	for _, named := range r.system.Networks {
		n := named.Network
		if n.Hidden == nil {
			n.Hidden = slices.Repeat([]int{width}, int(knob("depth", 3)))
		}
		n.Activation = cmp.Or(n.Activation, "sin")
		if n.Paths == nil {
			n.Paths = []int{1, 4, 16}
		}
		if n.HeadHidden == nil {
			n.HeadHidden = n.Hidden
		}
		if n.Heads == nil {
			n.Heads = slices.Collect(slices.Chunk(n.Fields, 1))
		}
		settings = append(settings, n)
	}
	return settings
}

func (r *run) validationCounts() []int {
	if r.system.Filter.Active() {
		return r.pointCounts(512, 0)
	}
	return r.pointCounts(2048, 0)
}

// matrixLimit is the most memory that an optimiser's matrices may take.
const matrixLimit = 4 << 30

func (r *run) checkMemory(optimizer string, size int) error {
	copies := map[string]int{"lm": r.pool.Workers(), "bfgs": 0, "ssbroyden": 0}
	if workers, dense := copies[optimizer]; dense && loss.NormalBytes(size, workers) > matrixLimit {
		return r.system.Errorf("train.optimizer", "%s would need %.1f GB for its matrices with %d weights, and the limit is %d GB: use a smaller network, or soap, adam or lbfgs",
			optimizer, float64(loss.NormalBytes(size, workers))/(1<<30), size, matrixLimit>>30)
	}
	return nil
}
