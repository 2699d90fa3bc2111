package nn

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// Predictor evaluates expressions of a model's fields. It is safe for concurrent use,
// and works on the caller's goroutine. Predict allocates only when more calls overlap than ever before,
// or more than twice GOMAXPROCS.
type Predictor[T kernels.Float] struct {
	inputs, outputs int
	time            int // the index of the coordinate that windows divide
	windows         []compiledWindow[T]
	share           T // of each member in the mean

	// idle holds workspaces between calls. A sync.Pool would lose them to the garbage collector.
	idle []atomic.Pointer[workspace[T]]
}

type compiledWindow[T kernels.Float] struct {
	from, to T
	plan     *Plan[T]
	weights  []T
}

// workspace has an arena for each window.
type workspace[T kernels.Float] struct{ arenas [][]T }

// NewPredictor compiles expressions of the model's coordinates, fields, unknowns and constants,
// such as "u", "v_x - u_y" or "lap(p)". With none, it predicts each field.
func NewPredictor[T kernels.Float](m *Model, expressions ...string) (*Predictor[T], error) {
	if len(expressions) == 0 {
		expressions = m.Fields
	}
	scope, exprs := m.scope(m.Fields, m.Unknowns, m.Definitions), make([]diff.Expr, len(expressions))
	for i, text := range expressions {
		var err error
		if exprs[i], err = scope.Parse(text); err != nil {
			return nil, err
		}
	}
	return CompilePredictor[T](m, exprs...)
}

// CompilePredictor is NewPredictor for expressions that have been parsed or built already.
func CompilePredictor[T kernels.Float](m *Model, exprs ...diff.Expr) (*Predictor[T], error) {
	names := m.Coordinates()
	p := &Predictor[T]{
		inputs: len(names), outputs: len(exprs), time: slices.Index(names, timeName), share: 1 / T(len(m.Members)),
		idle: make([]atomic.Pointer[workspace[T]], 2*runtime.GOMAXPROCS(0)),
	}
	for _, e := range exprs {
		if e.Has(diff.KindNormal) {
			return nil, errors.New("a prediction has no normal, so it cannot hold dn(), nx, ny or nz")
		}
	}
	for _, member := range m.Members {
		for i := range member {
			window := &member[i]
			raw := diff.Substitute(window.Outputs, diff.Unfiltered(exprs...)...)
			if diff.Order(raw...) > diff.MaxOrder {
				return nil, fmt.Errorf("this needs derivatives of a network beyond order %d", diff.MaxOrder)
			}
			w := compiledWindow[T]{T(math.Inf(-1)), T(math.Inf(1)), NewPlan[T](&window.Graph, diff.Coordinates(names), raw, false), kernels.Alloc[T](len(window.Weights))}
			kernels.Convert(w.weights, window.Weights)
			if i > 0 {
				w.from = T(window.From)
				p.windows[len(p.windows)-1].to = w.from
			}
			p.windows = append(p.windows, w)
		}
	}
	p.release(p.acquire())
	return p, nil
}

// Inputs returns the number of coordinates in a point.
func (p *Predictor[T]) Inputs() int { return p.inputs }

// Outputs returns the number of values predicted at a point.
func (p *Predictor[T]) Outputs() int { return p.outputs }

// Predict evaluates at one point or many. points holds Inputs values for each point, one point after
// another, and results receives Outputs values for each. It panics if the lengths do not fit.
func (p *Predictor[T]) Predict(results, points []T) {
	n := len(points) / p.inputs
	if len(points) != n*p.inputs || len(results) != n*p.outputs {
		panic("nn: the lengths of results and points do not fit the predictor")
	}
	work, lanes := p.acquire(), kernels.Lanes[T]()
	clear(results)
	for from := 0; from < n; from += lanes {
		to := min(n, from+lanes)
		for i := range p.windows {
			p.addTile(&p.windows[i], work.arenas[i], results[from*p.outputs:to*p.outputs], points[from*p.inputs:to*p.inputs])
		}
	}
	p.release(work)
}

// addTile adds a window's share to the results of those points that fall in it.
func (p *Predictor[T]) addTile(w *compiledWindow[T], arena, results, points []T) {
	lanes, n, wanted := kernels.Lanes[T](), len(points)/p.inputs, false
	for lane := 0; lane < n && !wanted; lane++ {
		wanted = p.covers(w, points[lane*p.inputs:])
	}
	if !wanted {
		return
	}
	for axis := range p.inputs {
		for lane := range arena[axis*lanes:][:n] {
			arena[axis*lanes+lane] = points[lane*p.inputs+axis]
		}
	}
	w.plan.Forward(arena, w.weights)
	values := w.plan.Values(arena).Data
	for lane := range n {
		if p.covers(w, points[lane*p.inputs:]) {
			for i := range p.outputs {
				results[lane*p.outputs+i] += p.share * values[i*lanes+lane]
			}
		}
	}
}

// covers is true for a time of NaN, so that the result is NaN too.
func (p *Predictor[T]) covers(w *compiledWindow[T], point []T) bool {
	if p.time < 0 {
		return true
	}
	outside := point[p.time] < w.from || point[p.time] >= w.to && float64(w.to) <= math.MaxFloat64
	return !outside
}

func (p *Predictor[T]) acquire() *workspace[T] {
	for i := range p.idle {
		if p.idle[i].Load() != nil {
			if work := p.idle[i].Swap(nil); work != nil {
				return work
			}
		}
	}
	work := &workspace[T]{}
	for _, w := range p.windows {
		work.arenas = append(work.arenas, w.plan.NewArena())
	}
	return work
}

func (p *Predictor[T]) release(work *workspace[T]) {
	for i := range p.idle {
		if p.idle[i].CompareAndSwap(nil, work) {
			return
		}
	}
}

// PredictColumns is Predict for points given as a column for each coordinate. It returns a column for each output.
func (p *Predictor[T]) PredictColumns(columns [][]T) [][]T {
	const block = 256
	n, results := len(columns[0]), make([][]T, p.outputs)
	for j := range results {
		results[j] = make([]T, n)
	}
	points, values := make([]T, block*p.inputs), make([]T, block*p.outputs)
	for from := 0; from < n; from += block {
		size := min(block, n-from)
		for j, column := range columns {
			for i, x := range column[from : from+size] {
				points[i*p.inputs+j] = x
			}
		}
		p.Predict(values[:size*p.outputs], points[:size*p.inputs])
		for j, column := range results {
			for i := range size {
				column[from+i] = values[i*p.outputs+j]
			}
		}
	}
	return results
}
