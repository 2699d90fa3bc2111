package main

import (
	"bytes"
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/table"
	"github.com/jetpinn/jetpinn/nn"
)

type predictCommand struct {
	Model  string         `arg:"" help:"A model.safetensors that \"jetpinn run\" wrote."`
	Points string         `arg:"" help:"A table with a column named after each coordinate: CSV, NPY, NPZ or MAT."`
	Eval   expressionList `placeholder:"EXPR" help:"An expression to print instead of the fields. It may hold derivatives. May be repeated."`
}

// expressionList is a repeated flag whose values may start with a minus sign, which kong refuses in a []string.
type expressionList []string

func (l *expressionList) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() {
		return errors.New("expected an expression")
	}
	*l = append(*l, token.String())
	return nil
}

func (*predictCommand) Help() string {
	return `Examples:

	jetpinn predict results/poisson/model.safetensors points.csv > u.csv
	jetpinn predict flow/model.safetensors probes.csv --eval p --eval 'v_x - u_y'`
}

func (c *predictCommand) Run(p *process) error {
	model, err := nn.Load(c.Model)
	if err != nil {
		return inputError{err}
	}
	expressions := []string(c.Eval)
	if len(expressions) == 0 {
		expressions = model.Fields
	}
	predictor, err := nn.NewPredictor[float64](model, expressions...)
	if err != nil {
		return inputErrorf("--eval: %w", err)
	}
	coordinates, err := readPoints(c.Points, model.Coordinates())
	if err != nil {
		return inputError{err}
	}
	for j, axis := range model.Axes {
		if outside := countOutside(coordinates[j], axis); outside > 0 {
			p.note("warning: %s is outside the trained range [%g, %g] at %d of %d points, where the model extrapolates",
				axis.Name, axis.Min, axis.Max, outside, len(coordinates[j]))
		}
	}
	names := slices.Concat(model.Coordinates(), expressions)
	if err := table.WriteCSV(p.stdout, names, make([][]float64, len(names))); err != nil {
		return err
	}
	return writePredictions(p.stdout, predictor, coordinates)
}

// readPoints returns a column for each coordinate.
func readPoints(path string, names []string) ([][]float64, error) {
	file, err := table.ReadFile(path)
	if err != nil {
		return nil, err
	}
	points, err := file.Table(names, nil)
	if err != nil {
		return nil, err
	}
	columns := make([][]float64, len(names))
	for j, name := range names {
		if !points.Has(name) {
			return nil, inputErrorf("%s has no column %q: the model needs %s, and the file has %s",
				path, name, strings.Join(names, ", "), brief(strings.Join(file.Names(), ", ")))
		}
		if columns[j], err = points.Numbers(name); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func countOutside(values []float64, axis diff.Axis) int {
	slack := 1e-6 * (axis.Max - axis.Min) // An end may have been rounded to float32, or to six digits.
	count := 0
	for _, v := range values {
		if v < axis.Min-slack || v > axis.Max+slack {
			count++
		}
	}
	return count
}

// blockRows is the number of rows that one goroutine predicts and formats at a time.
const blockRows = 4096

// writePredictions works on several blocks at once, since formatting costs as much as predicting, and writes them in order.
func writePredictions(w io.Writer, predictor *nn.Predictor[float64], coordinates [][]float64) error {
	rows, ahead := len(coordinates[0]), 2*runtime.GOMAXPROCS(0)
	var pending []chan []byte
	for from := 0; from < rows || len(pending) > 0; pending = pending[1:] {
		for ; from < rows && len(pending) < ahead; from += blockRows {
			text := make(chan []byte, 1)
			pending = append(pending, text)
			go func(from int) { text <- predictBlock(predictor, coordinates, from, min(from+blockRows, rows)) }(from)
		}
		if _, err := w.Write(<-pending[0]); err != nil {
			return err
		}
	}
	return nil
}

// predictBlock returns the lines of CSV for the rows in [from, to).
func predictBlock(predictor *nn.Predictor[float64], coordinates [][]float64, from, to int) []byte {
	rows, inputs, outputs := to-from, predictor.Inputs(), predictor.Outputs()
	columns := make([][]float64, 0, inputs+outputs)
	points, results := make([]float64, rows*inputs), make([]float64, rows*outputs)
	for j, coordinate := range coordinates {
		columns = append(columns, coordinate[from:to])
		for i, v := range columns[j] {
			points[i*inputs+j] = v
		}
	}
	predictor.Predict(results, points)
	for j := range outputs {
		column := make([]float64, rows)
		for i := range column {
			column[i] = results[i*outputs+j]
			// An expression need not read every coordinate, so a missing one may not have reached it.
			if slices.ContainsFunc(points[i*inputs:(i+1)*inputs], math.IsNaN) {
				column[i] = math.NaN()
			}
		}
		columns = append(columns, column)
	}
	const cellBytes = 24
	text := bytes.NewBuffer(make([]byte, 0, rows*len(columns)*cellBytes))
	_ = table.WriteCSV(text, make([]string, len(columns)), columns) // Writing to a buffer cannot fail.
	_, lines, _ := bytes.Cut(text.Bytes(), []byte("\n"))            // The first line is the empty header.
	return lines
}
