package loss

import (
	"context"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/linalg"
	"github.com/jetpinn/jetpinn/internal/phase"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/nn"
)

// Term is the residuals that are taken on one set of points.
type Term struct {
	// Name labels the term in CPU profiles. The default is its number.
	Name string
	// Residuals are expressions of the graph's network outputs and parameters, and of Leaves.
	Residuals []diff.Expr
	// Leaves are what the caller supplies at each point. The coordinates are among them.
	Leaves []diff.Expr
	// Group, if not 0, makes each run of that many points give one residual. There bar(e) is the sum of
	// TapWeight·e over the run, and all else is taken where IsCentre is 1. Both must be among Leaves.
	Group int
}

// The leaves that a grouped term needs.
var (
	TapWeight = diff.Hidden("tap", 0)
	IsCentre  = diff.Hidden("centre", 0)
)

// term is a Term compiled: a pointwise plan and, if it is grouped, sums and a second program.
type term[T kernels.Float] struct {
	residuals int
	plan      *nn.Plan[T]
	runs      []run

	// columns gives the plan's inputs: the coordinates, and the parts that training cannot change.
	columns *diff.Tabulator
	inputs  int

	groups *diff.Groups[T] // nil if not grouped
	outer  outer[T]

	// The pprof labels of each job, and of taking new points.
	labels   [len(phases)]context.Context
	sampling context.Context
}

// run is consecutive residuals of a term that depend on the same weights, and so can share a batch of the Jacobian.
type run struct {
	from, to int
	spans    []linalg.Span
}

// outer makes residuals of a bundle's sums, with a group in each lane.
// Its arena starts with the sums, their adjoints, the residuals and their seeds.
type outer[T kernels.Float] struct {
	sums, rows       int
	values, pullback *kernels.Program[T]
}

func compile[T kernels.Float](set *kernels.Set[T], graph *nn.Graph, coordinates []diff.Expr, spec Term) *term[T] {
	t := &term[T]{residuals: len(spec.Residuals), sampling: phase.OfTerm(phase.Sampling, spec.Name)}
	for j, ctx := range phases {
		t.labels[j] = phase.OfTerm(ctx, spec.Name)
	}
	pointwise := spec.Residuals
	if spec.Group > 0 {
		t.groups = diff.NewGroups(set, spec.Group)
		t.outer, pointwise = compileOuter(set, spec.Residuals)
	}
	pointwise, fixed := diff.Extract("fixed", func(e diff.Expr) bool {
		return e.Kind() != diff.KindCoordinate && !e.Has(diff.KindField) &&
			!slices.ContainsFunc(diff.Find(diff.KindVariable, e), func(v diff.Expr) bool { return slices.Contains(graph.Parameters, v.Name()) })
	}, pointwise...)
	inputs := slices.Clone(coordinates)
	for i := range fixed {
		inputs = append(inputs, diff.Hidden("fixed", i))
	}
	t.columns, t.inputs = diff.NewTabulator(spec.Leaves, slices.Concat(coordinates, fixed)), len(inputs)
	t.plan = nn.NewPlan[T](graph, inputs, pointwise, true)
	t.runs = findRuns(t.plan, spec.Residuals)
	return t
}

func findRuns[T kernels.Float](plan *nn.Plan[T], residuals []diff.Expr) (runs []run) {
	const worthParting = 0.97 // of the weights: each run goes forward anew, and ends in a batch that is not full
	all := toSpans(plan.Spans())
	for i, residual := range residuals {
		spans := toSpans(plan.SpansOf(residual))
		if covered(spans) > worthParting*covered(all) {
			spans = all
		}
		if i == 0 || !slices.Equal(spans, runs[len(runs)-1].spans) {
			runs = append(runs, run{from: i, spans: spans})
		}
		runs[len(runs)-1].to = i + 1
	}
	return runs
}

func toSpans(ranges [][2]int) (spans []linalg.Span) {
	for _, r := range ranges {
		spans = append(spans, linalg.Span{From: r[0], To: r[1]})
	}
	return spans
}

// covered counts the weights in spans.
func covered(spans []linalg.Span) (weights float64) {
	for _, span := range spans {
		weights += float64(span.To - span.From)
	}
	return weights
}

// compileOuter splits residuals into expressions to be summed over a group, and the program that follows the sum.
func compileOuter[T kernels.Float](set *kernels.Set[T], residuals []diff.Expr) (outer[T], []diff.Expr) {
	residuals, summed := diff.Extract("sum", func(e diff.Expr) bool { return e.Kind() == diff.KindBar || !e.Has(diff.KindBar) }, residuals...)
	sums, count := len(summed), len(residuals)
	rows := map[diff.Expr]int{}
	var values, adjoints []diff.Assignment
	var seeds []diff.Expr
	for i, residual := range residuals {
		seeds = append(seeds, diff.Hidden("seed", i))
		rows[seeds[i]] = 2*sums + count + i
		values = append(values, diff.Assignment{Row: 2*sums + i, Value: residual})
	}
	for i, e := range summed {
		rows[diff.Hidden("sum", i)] = i
		adjoints = append(adjoints, diff.Assignment{Row: sums + i, Value: diff.Pullback(residuals, seeds, diff.Hidden("sum", i))})
		switch {
		case e.Kind() == diff.KindBar:
			summed[i] = diff.Mul(TapWeight, diff.Unfiltered(e)[0])
		case e.Has(diff.KindField): // a product, so that a Laplacian stays one channel
			summed[i] = diff.Mul(IsCentre, e)
		default: // it need not be finite away from the centre
			summed[i] = diff.Apply(kernels.OpSelect, IsCentre, e, diff.Const(0))
		}
	}
	code, end := diff.Compile(rows, 2*sums+2*count, 1, values, adjoints)
	return outer[T]{sums, end, set.Compile(code[0]), set.Compile(code[1])}, summed
}

// bundleShape returns how many residuals of each kind a bundle gives, and the points and tiles that it takes for them.
func (t *term[T]) bundleShape() (residuals, points, tiles int) {
	if g := t.groups; g != nil {
		return g.Count, g.Count * g.Size, g.Tiles
	}
	return kernels.Lanes[T](), kernels.Lanes[T](), 1
}

// pointSet is this rank's stretch of a term's points, as the plan's inputs.
type pointSet[T kernels.Float] struct {
	columns  [][]T // padded with copies of the last point
	bundles  int
	from, to int // in the residuals of each kind

	count, allBundles int // on all ranks together

	// Diagonal matrices over the term's residuals: 2w/count, and √(w/count).
	slope, root []T
}

// stagedPoints is how many points are tabulated at a time on their way into a set.
const stagedPoints = 1024

// staging is scratch for filling point sets.
type staging struct{ leaves, inputs [][]float64 }

// fill takes one of several parts of the points. The parts are whole bundles.
func (s *pointSet[T]) fill(t *term[T], leaves [][]float64, part, parts int, scratch *staging) {
	perBundle, points, tiles := t.bundleShape()
	group := points / perBundle
	s.count, s.allBundles = len(leaves[0])/group, (len(leaves[0])+points-1)/points
	first, end := share(s.allBundles, part, parts)
	s.bundles, s.from, s.to = end-first, first*perBundle, min(end*perBundle, s.count)
	n := (s.to - s.from) * group
	padded := max(0, s.bundles-1)*points + tiles*kernels.Lanes[T]()
	for i := range s.columns {
		s.columns[i] = slices.Grow(s.columns[i][:0], padded)[:padded]
	}
	for len(scratch.inputs) < t.inputs {
		scratch.inputs = append(scratch.inputs, make([]float64, stagedPoints))
	}
	for from := 0; from < n; from += stagedPoints {
		size := min(stagedPoints, n-from)
		scratch.leaves = scratch.leaves[:0]
		for _, leaf := range leaves {
			scratch.leaves = append(scratch.leaves, leaf[s.from*group+from:])
		}
		t.columns.Fill(scratch.inputs[:t.inputs], scratch.leaves, size)
		for i, column := range s.columns {
			kernels.Convert(column[from:], scratch.inputs[i][:size])
		}
	}
	for _, column := range s.columns {
		for i := n; i < padded && n > 0; i++ {
			column[i] = column[i-group]
		}
	}
}
