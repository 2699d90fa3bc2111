package nn

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// Predictor evaluates expressions of a model's fields. It is safe for concurrent use.
type Predictor[T kernels.Float] struct {
	inputs, outputs int
	means           int // the outputs that come before any spreads
	time            int // the index of the coordinate that windows divide
	members         [][]compiledWindow[T]
	tileCycles      int // for all members
	workspaces      workspaces[T]
}

// NewPredictor compiles expressions of the model's coordinates, fields, unknowns and constants,
// such as "u", "v_x - u_y" or "lap(p)". With none, it predicts each field.
func NewPredictor[T kernels.Float](m *Model, expressions ...string) (*Predictor[T], error) {
	exprs, err := m.Parse(expressions...)
	if err != nil {
		return nil, err
	}
	return CompilePredictor[T](m, exprs...)
}

// CompilePredictor is NewPredictor for expressions that have been parsed or built already.
func CompilePredictor[T kernels.Float](m *Model, exprs ...diff.Expr) (*Predictor[T], error) {
	return compilePredictor[T](m, exprs, len(exprs))
}

func compilePredictor[T kernels.Float](m *Model, exprs []diff.Expr, outputs int) (*Predictor[T], error) {
	names := m.Coordinates()
	p := &Predictor[T]{inputs: len(names), outputs: outputs, means: len(exprs), time: slices.Index(names, TimeName)}
	p.workspaces.inputs, p.workspaces.outputs = p.inputs, p.outputs
	shares := make([]diff.Expr, len(exprs)) // of one member in the mean
	for i, e := range exprs {
		shares[i] = diff.Scale(1/float64(len(m.Members)), e)
	}
	members, err := m.Expand(shares...)
	if err != nil {
		return nil, err
	}
	memory := m.newMemory()
	for _, member := range members {
		windows := make([]compiledWindow[T], len(member))
		for i := range member {
			w := &windows[i]
			if err := w.compile(member[i], diff.Coordinates(names), memory); err != nil {
				return nil, err
			}
			w.from, w.last = T(math.Inf(-1)), i == len(member)-1
			if i > 0 {
				w.from, windows[i-1].to = T(member[i].From), T(member[i].From)
			}
			for _, r := range w.routes {
				p.workspaces.include(r)
			}
		}
		p.members, p.tileCycles = append(p.members, windows), p.tileCycles+windows[0].routes[0].cycles
	}
	p.workspaces.acquire().release()
	return p, nil
}

// Inputs returns the number of coordinates in a point.
func (p *Predictor[T]) Inputs() int { return p.inputs }

// Outputs returns the number of values predicted at a point.
func (p *Predictor[T]) Outputs() int { return p.outputs }

// Predict evaluates at one point or many. points holds Inputs values for each point, one point after
// another, and results receives Outputs values for each. It panics if the lengths do not fit.
//
// It works on the caller's goroutine, and allocates only when more calls overlap than ever before.
func (p *Predictor[T]) Predict(results, points []T) {
	n := p.count(results, points)
	work := p.workspaces.acquire()
	for i, member := range p.members {
		if len(member) == 1 {
			p.predictAll(&member[0], work, results, points, n, i)
			continue
		}
		for j := range member {
			p.predictCovered(&member[j], work, results, points, n, i)
		}
	}
	work.release()
}

// PredictParallel is Predict on at most that many goroutines, or GOMAXPROCS if workers is not positive.
// They have all finished when it returns. A batch too small to repay starting them is left to Predict.
func (p *Predictor[T]) PredictParallel(results, points []T, workers int) {
	n, chunk := p.count(results, points), p.chunk()
	if n < 2*chunksPerWorker*chunk || workers == 1 {
		p.Predict(results, points)
		return
	}
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	var claimed atomic.Int64
	var running sync.WaitGroup
	// The caller only waits: the scheduler is slow to let another core take the goroutine that was started last.
	for range min(workers, n/(chunksPerWorker*chunk)) {
		running.Go(func() {
			for {
				from := int(claimed.Add(1)-1) * chunk
				if from >= n {
					return
				}
				to := min(n, from+chunk)
				p.Predict(results[from*p.outputs:to*p.outputs], points[from*p.inputs:to*p.inputs])
			}
		})
	}
	running.Wait()
}

const (
	// chunkCycles is the work that a goroutine claims at a time. It is small, so that all finish together.
	chunkCycles = 50_000
	// chunksPerWorker is the least work that is worth waking a core for.
	chunksPerWorker = 4
)

// chunk returns the points in a chunk: whole tiles, and enough of them for each window to fill some.
func (p *Predictor[T]) chunk() int {
	return max(chunkCycles/p.tileCycles, 4*len(p.members[0])-3) * kernels.Lanes[T]()
}

func (p *Predictor[T]) count(results, points []T) int {
	n := len(points) / p.inputs
	if len(points) != n*p.inputs || len(results) != n*p.outputs {
		panic("nn: the lengths of results and points do not fit the predictor")
	}
	return n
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
