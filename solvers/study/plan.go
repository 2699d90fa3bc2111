package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const (
	maxRuns = 10_000
	seedKey = "train.seed"
)

// ErrInvalid is wrapped by the errors for a study that contradicts itself or is too large.
var ErrInvalid = errors.New("the study cannot be run")

// Options holds what belongs to one execution and not to the study. The zero value works.
type Options struct {
	// Load reads a problem by its name. The default is problem.Load, and cases.Load fits too.
	Load func(name string, overrides ...string) (*problem.Problem, error)
	// DataDir is searched first, by base name, for every data file and download.
	DataDir string
	// Threads is the number of workers that a process's runs share. The default is its CPU limit.
	Threads int
	// Cluster, if set, is a group of processes that all run the same plan. They share out the runs, and all get the results.
	// After an error on one, the caller must end the others.
	Cluster cluster.Cluster
	// Progress, if set, is told of each run that this process finishes or finds finished, one at a time.
	Progress func(Progress)
}

// A Plan is a study whose runs have all been checked.
type Plan struct {
	study   Study
	options Options
	cells   []cell
	// jobs are the distinct runs, seed by seed, so that a study that is cut short has covered every cell.
	jobs []job
}

// A Setting names a cell.
type Setting struct {
	Arm string `json:"arm"`
	// Levels has a label for each factor.
	Levels []string `json:"levels"`
}

// Describe names the cell in words, given the names of the factors.
func (s Setting) Describe(factors []string) string {
	var parts []string
	if s.Arm != "" {
		parts = append(parts, s.Arm)
	}
	for i, label := range s.Levels {
		parts = append(parts, factors[i]+"="+label)
	}
	return strings.Join(parts, ", ")
}

type cell struct {
	Setting
	problem   string
	overrides []string
	// stated is read once, so that its file may be edited while the study runs.
	stated *problem.Problem
	jobs   []int // for each seed
}

type job struct {
	identity
	cell, seed int
}

// Plan compiles every run, with its data, and trains nothing. A mistake in a problem wraps a *problem.Error.
func (s *Study) Plan(ctx context.Context, options Options) (*Plan, error) {
	p := &Plan{study: *s, options: options}
	p.study.Seeds = cmp.Or(s.Seeds, 1)
	if len(s.Arms) == 0 {
		p.study.Arms = []Arm{{}}
	}
	if options.Load == nil {
		p.options.Load = problem.Load
	}
	p.options.Cluster = cmp.Or[cluster.Cluster](options.Cluster, cluster.Alone{})
	if err := cmp.Or(p.study.checkShape(), p.study.checkKeys()); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	p.cells = p.study.cells()
	for i, c := range p.cells {
		var err error
		if p.cells[i].stated, err = p.options.Load(c.problem, c.overrides...); err != nil {
			return nil, p.blame(i, err)
		}
	}
	planned := map[string]int{}
	for seed := 1; seed <= p.study.Seeds; seed++ {
		for i := range p.cells {
			id, err := p.identify(ctx, i, seed)
			if err != nil {
				return nil, p.blame(i, err)
			}
			if _, ok := planned[id.folder()]; !ok {
				planned[id.folder()], p.jobs = len(p.jobs), append(p.jobs, job{id, i, seed})
			}
			p.cells[i].jobs = append(p.cells[i].jobs, planned[id.folder()])
		}
	}
	return p, nil
}

// Len returns the number of distinct runs. Cells that come to the same problem share theirs.
func (p *Plan) Len() int { return len(p.jobs) }

func (p *Plan) blame(cell int, err error) error {
	if name := p.cells[cell].Describe(p.study.factorNames()); name != "" {
		return fmt.Errorf("in the cell %s: %w", name, err)
	}
	return err
}

func (c cell) seeded(seed int) *problem.Problem {
	stated := *c.stated
	stated.Train.Seed = uint64(seed) //nolint:gosec // Seeds count from 1.
	return &stated
}

func (p *Plan) compile(ctx context.Context, cell, seed int) (*problem.Problem, *problem.System, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	stated := p.cells[cell].seeded(seed)
	system, err := stated.Compile(ctx, problem.Options{DataDir: p.options.DataDir})
	return stated, system, err
}

func (p *Plan) identify(ctx context.Context, cell, seed int) (identity, error) {
	stated, system, err := p.compile(ctx, cell, seed)
	if err != nil {
		return identity{}, err
	}
	scored := scoredIn(system)
	for _, name := range p.study.ErrorOf {
		if !slices.Contains(scored, name) {
			return identity{}, fmt.Errorf("%w: error_of names %q, which has no [exact] or [[test]] values", ErrInvalid, name)
		}
	}
	return identity{stated.Fingerprint(system), p.study.Time.Seconds()}, nil
}

func scoredIn(system *problem.System) (texts []string) {
	for _, exact := range system.Exact {
		texts = append(texts, exact.Text)
	}
	for _, set := range system.Tests {
		for _, observed := range set.Observed {
			texts = append(texts, observed.Text)
		}
	}
	return texts
}

// cells returns the product of the arms and the factors. The last factor changes fastest.
func (s *Study) cells() []cell {
	cells := each(s.Arms, func(arm Arm) cell {
		c := cell{Setting: Setting{arm.Name, []string{}}, problem: arm.Problem}
		if arm.Problem == "" {
			c.problem, c.overrides = s.Problem, s.Set
		}
		c.overrides = slices.Concat(c.overrides, arm.Set, s.Force)
		return c
	})
	for _, factor := range s.Factors {
		var product []cell
		for _, c := range cells {
			for _, level := range factor.Levels {
				setting := Setting{c.Arm, append(slices.Clip(c.Levels), level.Label)}
				product = append(product, cell{Setting: setting, problem: c.problem, overrides: slices.Concat(c.overrides, level.Set)})
			}
		}
		cells = product
	}
	return cells
}
