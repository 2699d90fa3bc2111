package predict

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/nn"
)

// blockRows is the number of points that one goroutine predicts and encodes at a time.
const blockRows = 4096

// A Job is some expressions of a model, to be written for some points.
type Job struct {
	// Blank leaves out the values at points outside the trained domain. By default the model extrapolates.
	Blank bool
	// Outside counts those points in what was last written, and FirstOutside is the first of them.
	Outside      int
	FirstOutside []float64
	// Incomplete counts the points that lacked a coordinate.
	Incomplete int

	model       *nn.Model
	expressions []string
	predictor   *nn.Predictor[float64]
	domain      *geom.Domain
}

// NewJob returns the job of writing a predictor's outputs, under the names of their expressions.
// Any further outputs are their spreads.
func NewJob(ctx context.Context, model *nn.Model, predictor *nn.Predictor[float64], expressions []string) (*Job, error) {
	domain, err := domainOf(ctx, model)
	if err != nil {
		return nil, fmt.Errorf("the model's domain is damaged: %w", err)
	}
	if predictor.Outputs() > len(expressions) {
		spreads := make([]string, len(expressions))
		for i, expression := range expressions {
			spreads[i] = nn.SpreadName(expression)
		}
		expressions = slices.Concat(expressions, spreads)
	}
	return &Job{model: model, expressions: expressions, predictor: predictor, domain: domain}, nil
}

// names are those of the coordinates, and then of the expressions.
func (j *Job) names() []string { return slices.Concat(j.model.Coordinates(), j.expressions) }

// A block is a run of points, with a column for each of the job's names.
type block struct {
	from       int
	columns    [][]float64
	outside    []int // rows
	incomplete int
	encoded    []byte
}

// stream evaluates and encodes several blocks at once, and writes them in order.
func (j *Job) stream(ctx context.Context, points Points, encode func(*block) []byte, write func(*block) error) error {
	j.Outside, j.FirstOutside, j.Incomplete = 0, nil, 0
	rows, ahead := points.Len(), 2*runtime.GOMAXPROCS(0)
	var pending []chan *block
	for from := 0; from < rows || len(pending) > 0; pending = pending[1:] {
		if err := ctx.Err(); err != nil {
			return err
		}
		for ; from < rows && len(pending) < ahead; from += blockRows {
			done := make(chan *block, 1)
			pending = append(pending, done)
			go func(from int) {
				b := j.evaluate(points, from, min(blockRows, rows-from))
				b.encoded = encode(b)
				done <- b
			}(from)
		}
		b := <-pending[0]
		if j.Outside == 0 && len(b.outside) > 0 {
			j.FirstOutside = make([]float64, j.predictor.Inputs())
			points.at(b.from+b.outside[0], j.FirstOutside)
		}
		j.Outside, j.Incomplete = j.Outside+len(b.outside), j.Incomplete+b.incomplete
		if err := write(b); err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) evaluate(points Points, from, rows int) *block {
	inputs := j.predictor.Inputs()
	b := &block{from: from, columns: make([][]float64, inputs)}
	for axis := range b.columns {
		b.columns[axis] = make([]float64, rows)
	}
	var blank []int
	point, scratch := make([]float64, inputs), make([]float64, inputs)
	for row := range rows {
		points.at(from+row, point)
		for axis, x := range point {
			b.columns[axis][row] = x
		}
		// An expression need not read every coordinate, so a missing one may not reach it.
		if slices.ContainsFunc(point, math.IsNaN) {
			blank = append(blank, row)
		} else if !inside(j.domain, point, scratch) {
			b.outside = append(b.outside, row)
		}
	}
	if b.incomplete = len(blank); j.Blank {
		blank = append(blank, b.outside...)
	}
	for _, values := range j.predictor.PredictColumns(b.columns) {
		for _, row := range blank {
			values[row] = math.NaN()
		}
		b.columns = append(b.columns, values)
	}
	return b
}
