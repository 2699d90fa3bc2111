package solvers

import (
	"context"
	"errors"
	"math"

	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// Bench is a problem as Solve has it before the first step, so that the parts of training can be timed one by one.
type Bench struct{ session *session }

// NewBench draws the problem's first weights and points. The caller must Close it.
func NewBench(ctx context.Context, p *problem.Problem, options Options) (*Bench, error) {
	t, err := newTask(ctx, p, options)
	if err != nil {
		return nil, err
	}
	r, b := t.newRun(ctx), &Bench{}
	f, err := r.newFit(nil)
	if err == nil {
		st := f.complete(problem.Stage{})
		st.until = math.Inf(1)
		b.session, err = f.begin(st)
	}
	if err != nil {
		r.pool.Close()
		return nil, err
	}
	return b, nil
}

// Close stops the workers.
func (b *Bench) Close() { b.session.pool.Close() }

// Model returns a model with the current weights.
func (b *Bench) Model() *nn.Model { return newModel(b.session.whole, b.session.fit) }

// Points returns the training points of each term of the loss: a column for each coordinate, then any normals or observed values.
func (b *Bench) Points() (terms [][][]float64) {
	for _, s := range b.session.training.streams {
		terms = append(terms, s.points)
	}
	return terms
}

// Gradient overwrites gradient, which has an element for each weight, and returns the loss.
func (b *Bench) Gradient(gradient []float64) float64 {
	return b.session.training.objective.Gradient(b.session.trial.weights, gradient)
}

// Iterate takes one step of the problem's optimiser. It is an error if there is none to take.
func (b *Bench) Iterate() error {
	end, err := b.session.step()
	if end != "" {
		return errors.New(string(end))
	}
	return err
}

// Flops returns the floating-point operations done so far in dense layers, JᵀJ and its factors.
func (b *Bench) Flops() float64 { return b.session.training.objective.Flops() }
