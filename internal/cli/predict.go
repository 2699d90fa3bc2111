package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jetpinn/jetpinn/internal/predict"
	"github.com/jetpinn/jetpinn/internal/table"
	"github.com/jetpinn/jetpinn/nn"
)

type predictCommand struct {
	Model  string `arg:"" help:"A model.safetensors that \"jetpinn run\" wrote."`
	Points string `arg:"" optional:"" help:"A table with a column named after each coordinate: CSV, NPY, NPZ or MAT."`

	Grid        []string       `placeholder:"NAME=NODES" sep:"none" help:"In place of points, the nodes of each coordinate: x=0:1:101, x=101 (over the model's range), t=0.5 or t=0,0.5,1."`
	Eval        expressionList `placeholder:"EXPR" help:"An expression to give instead of the fields. It may hold derivatives. May be repeated."`
	Out         string         `placeholder:"FILE" help:"A file that ends in .csv, .npz or .vtk (default: CSV on standard output)."`
	Extrapolate bool           `help:"Evaluate grid nodes outside the trained domain too, instead of leaving them blank."`
}

func (*predictCommand) Help() string {
	return `An ensemble gives each mean, and then each standard deviation over its members, under names such as spread(u).

Examples:

	jetpinn predict results/poisson/model.safetensors points.csv > u.csv
	jetpinn predict flow/model.safetensors probes.csv --eval p --eval 'v_x - u_y'
	jetpinn predict flow/model.safetensors --grid x=0:1:101 --grid y=101 --grid t=0.5 --out flow.vtk`
}

func (c *predictCommand) Run(p *process) error {
	if (c.Points == "") == (len(c.Grid) == 0) {
		return inputErrorf("give either a file of points or --grid (see jetpinn predict --help)")
	}
	model, err := nn.Load(c.Model)
	if err != nil {
		return inputError{err}
	}
	expressions, compile := c.Eval.orFields(model), nn.NewPredictor[float64]
	if len(model.Members) > 1 {
		compile = nn.NewSpreadPredictor[float64]
	}
	predictor, err := compile(model, expressions...)
	if err != nil {
		return c.Eval.refusal(c.Model, err)
	}
	job, err := predict.NewJob(context.Background(), model, predictor, expressions)
	if err != nil {
		return inputErrorf("%s: %w", c.Model, err)
	}
	job.Blank = c.Points == "" && !c.Extrapolate
	points, err := c.points(model)
	if err != nil {
		return inputError{err}
	}
	if c.Out == "" {
		err = job.WriteCSV(context.Background(), p.stdout, points)
	} else {
		err = c.save(p, job, points)
	}
	if err == nil && job.Outside > 0 {
		warnOfOutside(p, job, model.Coordinates(), points.Len())
	}
	if err == nil && job.Incomplete > 0 {
		p.note("warning: %d of %d rows lack a coordinate; their values are left blank", job.Incomplete, points.Len())
	}
	return err
}

func (c *predictCommand) points(model *nn.Model) (predict.Points, error) {
	if c.Points != "" {
		return readPoints(c.Points, model.Coordinates())
	}
	grid, err := predict.ParseGrid(model, c.Grid)
	if err != nil {
		return nil, fmt.Errorf("--grid: %w", err)
	}
	return grid, nil
}

func (c *predictCommand) save(p *process, job *predict.Job, points predict.Points) error {
	if err := job.Check(c.Out, points); err != nil {
		return inputErrorf("--out: %w", err)
	}
	if old, err := os.Stat(c.Out); err == nil {
		if input, err := os.Stat(c.Points); err == nil && os.SameFile(old, input) {
			return inputErrorf("--out: %s is the file of points", c.Out)
		}
	}
	if err := checkPlainFile("--out", c.Out); err != nil {
		return err
	}
	ctx, release := untilSignal()
	defer release()
	path, err := job.Save(ctx, c.Out, points)
	if errors.Is(err, context.Canceled) {
		return interruption("interrupted; nothing was written")
	}
	if err == nil {
		p.note("wrote %s", path)
	}
	return err
}

func warnOfOutside(p *process, job *predict.Job, names []string, total int) {
	first := make([]string, len(names))
	for i, name := range names {
		first[i] = fmt.Sprintf("%s = %g", name, job.FirstOutside[i])
	}
	outcome := "the model extrapolates there"
	if job.Blank {
		outcome = "they are left blank, and --extrapolate would evaluate them"
	}
	p.note("warning: %d of %d points are outside the trained domain, the first at %s; %s", job.Outside, total, strings.Join(first, ", "), outcome)
}

// readPoints returns a column for each coordinate.
func readPoints(path string, names []string) (predict.List, error) {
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
			return nil, inputErrorf("%s has no column %q: the model needs %s, and the file has %s; name the columns in a first line such as %s, or as the arrays of an .npz",
				path, name, strings.Join(names, ", "), brief(strings.Join(file.Names(), ", ")), strings.Join(names, ","))
		}
		if columns[j], err = points.Numbers(name); err != nil {
			return nil, err
		}
	}
	return columns, nil
}
