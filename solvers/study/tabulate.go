package study

import (
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// scored is a cell's models held against the truth. No fingerprint covers that, so it may have changed since they were trained.
type scored struct {
	Runs     []Accuracy
	Averaged Accuracy
}

func (p *Plan) tabulate(ctx context.Context, runs []finished) (*Results, error) {
	scores, err := cluster.Deal(ctx, p.options.Cluster, len(p.cells), p.options.Threads, func(ctx context.Context, dealt cluster.Job) (scored, error) {
		return p.score(ctx, dealt.Index, runs)
	})
	if err != nil {
		return nil, err
	}
	s := &p.study
	results := &Results{
		Title: cmp.Or(s.Title, p.cells[0].stated.Title, p.cells[0].problem), Description: s.Description,
		Size: s.Size, Seeds: s.Seeds, Measure: "the mean squared error", Factors: s.factorNames(),
	}
	if len(s.ErrorOf) > 0 {
		results.Measure = "RMS " + strings.Join(s.ErrorOf, " + RMS ")
	}
	for i, c := range p.cells {
		var rows []Run
		for k, j := range c.jobs {
			r, err := runs[j].unpack()
			if err != nil {
				return nil, err
			}
			rows = append(rows, p.row(i, k+1, r))
			rows[k].Accuracy = scores[i].Runs[k]
		}
		results.Runs, results.Cells = append(results.Runs, rows...), append(results.Cells, summarise(rows, scores[i].Averaged))
	}
	results.Arms = each(s.armNames(), results.total)
	return results, nil
}

func (p *Plan) score(ctx context.Context, cell int, runs []finished) (s scored, err error) {
	var system *problem.System
	var models []*nn.Model
	s.Averaged = p.accuracy(nil, 0)
	for k, j := range p.cells[cell].jobs {
		if s.Runs = append(s.Runs, p.accuracy(nil, 0)); runs[j].Model == nil {
			continue
		}
		if _, system, err = p.compile(ctx, cell, k+1); err != nil {
			return s, err
		}
		if s.Runs[k], err = p.assess(system, runs[j].Model); err != nil {
			return s, err
		}
		models, s.Averaged = append(models, runs[j].Model), s.Runs[k]
	}
	if len(models) < 2 {
		return s, nil
	}
	mean, err := solvers.Average(system, models...)
	if err == nil {
		s.Averaged, err = p.assess(system, mean)
	}
	return s, err
}

func (p *Plan) assess(system *problem.System, model *nn.Model) (Accuracy, error) {
	errors, mse, err := solvers.Assess(system, model)
	return p.accuracy(errors, mse), err
}

func (p *Plan) accuracy(errors map[string]solvers.Score, mse float64) Accuracy {
	if len(errors) == 0 {
		return Accuracy{Error: missing, MSE: missing}
	}
	a := Accuracy{MSE: Number(mse), Errors: errors}
	for _, name := range p.study.ErrorOf {
		a.Error += a.rms(name)
	}
	if len(p.study.ErrorOf) == 0 {
		a.Error = a.MSE
	}
	return a
}

func (a Accuracy) rms(name string) Number {
	score, ok := a.Errors[name]
	return numberIf(ok, score.RMS)
}

func (p *Plan) row(cell, seed int, r record) Run {
	row := Run{
		Setting: p.cells[cell].Setting, Seed: seed, Folder: r.folder(), Failure: r.Failure,
		Stop: "failed", Seconds: missing, Loss: missing, Residual: missing, Accuracy: p.accuracy(nil, 0),
	}
	if result := r.Result; result != nil {
		row.Stop, row.Iterations, row.Seconds, row.Loss = result.Stop, result.Iterations, Number(result.Seconds), Number(result.Loss)
		row.Residual, row.Accuracy = residual(result.Terms), p.accuracy(result.Errors, result.MSE)
		row.Unknowns, row.Conflict, row.Warnings = result.Unknowns, result.Conflict, result.Warnings
	}
	return row
}

func residual(terms []solvers.Term) Number {
	norm, found := 0.0, false
	for _, term := range terms {
		if term.Kind == solvers.Equation {
			norm, found = math.Hypot(norm, term.RMS), true
		}
	}
	return numberIf(found, norm)
}
