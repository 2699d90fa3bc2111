package optim

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/kernels"
)

// Block is a dense layer in the parameter vector: a Rows × Columns row-major matrix at
// Offset, followed at once by Rows biases, which SOAP treats as one more column.
type Block struct{ Offset, Rows, Columns int }

func (b Block) end() int { return b.Offset + b.Rows*(b.Columns+1) }

// SOAPOptions configures [SOAP].
type SOAPOptions struct {
	// Rate is the learning rate until SetRate changes it. The default is 3e-3.
	Rate float64
	// Beta1 and Beta2, both below 1, are the decay of the mean and of the mean square of the
	// gradient. The factors decay by Beta2 as well. The defaults are 0.95 and 0.99.
	Beta1, Beta2 float64
	// Epsilon is added to the root mean square. The default is 1e-12.
	Epsilon float64
	// Period is the number of steps between refreshes of a block's bases. The default is 10.
	Period int
}

// SOAP is Adam in the eigenbases of Shampoo's two factors, the running means of GGᵀ and GᵀG for
// the gradient G of each block. A basis follows its factor by one power iteration every Period
// steps, and the blocks take turns. The state of a block is kept in float32.
//
// The first step only finds the bases, and moves no block: in its own bases a gradient is
// diagonal, and Adam would blow the rounding errors around it up to full steps.
//
// See Vyas et al., arXiv:2409.11321.
type SOAP struct {
	f       Objective
	options SOAPOptions
	pool    *kernels.Pool
	task    soapTask

	// The parameters in no block, with their optimiser, gradient and step.
	loose         []int
	adam          *Adam
	looseGradient slope
	looseStep     []float64
}

// NewSOAP returns an optimiser for f, a function of n parameters. The blocks must lie among
// them and not overlap; parameters in no block get plain Adam. The blocks are shared among
// the workers of pool, which may be nil and does not affect the result.
func NewSOAP(f Objective, n int, blocks []Block, pool *kernels.Pool, options SOAPOptions) *SOAP {
	options.Rate = cmp.Or(options.Rate, 3e-3)
	options.Beta1 = cmp.Or(options.Beta1, 0.95)
	options.Beta2 = cmp.Or(options.Beta2, 0.99)
	options.Epsilon = cmp.Or(options.Epsilon, 1e-12)
	options.Period = cmp.Or(options.Period, 10)
	if options.Period < 0 {
		panic("optim: SOAP's period is negative")
	}
	if pool == nil {
		pool = kernels.NewPool(1)
	}
	s := &SOAP{f: f, options: options, pool: pool, loose: looseParameters(n, blocks)}
	s.looseGradient, s.looseStep = make(slope, len(s.loose)), make([]float64, len(s.loose))
	s.adam = NewAdam(s.looseGradient, len(s.loose),
		AdamOptions{Rate: options.Rate, Beta1: options.Beta1, Beta2: options.Beta2, Epsilon: options.Epsilon})

	layers := make([]*soapLayer, len(blocks))
	for i, block := range blocks {
		// Neighbours share a turn, because they tend to go to different workers.
		layers[i] = newSOAPLayer(block, options, i*options.Period/len(blocks))
	}
	s.task = soapTask{shares: shareByCost(layers, pool.Workers()), gradient: make([]float64, n)}
	return s
}

// looseParameters checks the blocks, and lists the parameters that are in none.
func looseParameters(n int, blocks []Block) (loose []int) {
	taken := make([]bool, n)
	for _, b := range blocks {
		if b.Offset < 0 || b.Rows < 1 || b.Columns < 0 || b.end() > n || slices.Contains(taken[b.Offset:b.end()], true) {
			panic("optim: a block is empty, out of range or overlaps another")
		}
		fill(taken[b.Offset:b.end()], true)
	}
	for i := range taken {
		if !taken[i] {
			loose = append(loose, i)
		}
	}
	return loose
}

func fill[T any](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}

// shareByCost gives each layer, dearest first, to the worker with the least to do.
func shareByCost(layers []*soapLayer, workers int) [][]*soapLayer {
	slices.SortStableFunc(layers, func(a, b *soapLayer) int { return cmp.Compare(b.cost, a.cost) })
	shares, loads := make([][]*soapLayer, workers), make([]float64, workers)
	for _, layer := range layers {
		w := floats.MinIdx(loads)
		shares[w] = append(shares[w], layer)
		loads[w] += layer.cost
	}
	return shares
}

// SetRate sets the learning rate of the steps that follow; see [Schedule].
func (s *SOAP) SetRate(rate float64) {
	s.options.Rate = rate
	s.adam.SetRate(rate)
}

// Refresh does nothing, because every step evaluates the objective anew.
func (s *SOAP) Refresh() {}

// Step evaluates the gradient once, and returns the loss from before the update.
func (s *SOAP) Step(x []float64) (float64, error) {
	t := &s.task
	checkLength(x, len(t.gradient))
	loss := s.f.Gradient(x, t.gradient)
	if !finite(loss + floats.Dot(t.gradient, t.gradient)) {
		return loss, ErrNotFinite
	}
	if err := s.stepLoose(x); err != nil {
		return loss, err
	}
	if t.updates > 0 {
		weights := func(beta float64) float64 { return (1 - math.Pow(beta, float64(t.updates))) / (1 - beta) }
		root := math.Sqrt(weights(s.options.Beta2))
		t.rate, t.epsilon = s.options.Rate*root/weights(s.options.Beta1), s.options.Epsilon*root
	}
	t.x = x
	s.pool.Run(t)
	t.x = nil
	t.updates++
	return loss, nil
}

func (s *SOAP) stepLoose(x []float64) error {
	for k, i := range s.loose {
		s.looseGradient[k], s.looseStep[k] = s.task.gradient[i], 0
	}
	if _, err := s.adam.Step(s.looseStep); err != nil {
		return err
	}
	for k, i := range s.loose {
		x[i] += s.looseStep[k]
	}
	return nil
}

// slope is the linear objective with a given gradient.
type slope []float64

func (s slope) Loss(x []float64) float64 { return floats.Dot(s, x) }

func (s slope) Gradient(x, gradient []float64) float64 {
	copy(gradient, s)
	return s.Loss(x)
}

// soapTask is one step of all the blocks.
type soapTask struct {
	shares      [][]*soapLayer
	x, gradient []float64
	// updates counts the steps that move the blocks, this one included.
	updates int
	// rate and epsilon suit decaying sums, rather than unbiased means.
	rate, epsilon float64
}

// Do steps the blocks of one worker.
func (t *soapTask) Do(worker int) {
	for _, layer := range t.shares[worker] {
		layer.step(t)
	}
}
