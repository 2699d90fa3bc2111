package solvers

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// spoiltByAveraging returns the name of a relation that an ensemble's mean fields miss grossly, and by far more than
// its members do, or "". That happens where a nonlinear problem has several solutions. The terms give the scales.
func spoiltByAveraging(system *problem.System, ensemble *nn.Model, terms []Term) (string, error) {
	const far, enough = 3, 4 // members to compare with
	sources, _, err := gatherSources(system)
	for _, s := range sources {
		points, own := s.rows, terms[:len(s.relations)]
		if terms = terms[len(own):]; points == nil {
			points = s.sample(max(1, 1024/s.groupSize()), nil)
		}
		misses, err := s.misses(ensemble, points)
		for i := 0; err == nil && i < min(enough, len(ensemble.Members)); i++ {
			var member []float64
			member, err = s.misses(memberOf(ensemble, i), points)
			for j, miss := range member {
				if misses[j] <= max(far*miss, grossMiss*own[j].Scale) {
					misses[j] = 0
				}
			}
		}
		if j := slices.IndexFunc(misses, func(miss float64) bool { return miss > 0 }); err != nil || j >= 0 {
			return own[max(j, 0)].Name, err
		}
	}
	return "", err
}

// misses returns the RMS residual of each relation, unfiltered, for a model's mean fields.
// A predictor would give the mean of the members' residuals instead.
func (s *source) misses(model *nn.Model, centres columns) (misses []float64, err error) {
	unknowns := map[diff.Expr]diff.Expr{}
	for _, name := range model.Unknowns {
		value, _ := model.Unknown(name)
		unknowns[diff.Variable(name)] = diff.Const(value)
	}
	var residuals []diff.Expr
	for _, r := range s.relations {
		residuals = append(residuals, diff.Substitute(unknowns, r.stated)...)
	}
	tabulate := func(points columns, exprs []diff.Expr) columns {
		var values columns
		jets := diff.Find(diff.KindField, exprs...)
		if values, err = predict(model, points[:len(model.Axes)], jets); err != nil {
			return nil
		}
		return diff.Tabulate(slices.Concat(s.leaves, jets), slices.Concat(points[:len(s.leaves)], values), points.len(), diff.Unfiltered(exprs...)...)
	}
	var values columns
	if group, ok := s.group.(*integral); ok {
		outer, integrals := diff.Extract("integral", func(e diff.Expr) bool { return e.Kind() == diff.KindBar }, residuals...)
		leaves, table := slices.Clone(s.leaves), slices.Clone(centres)
		for k, integrand := range tabulate(group.surround(nil, centres), integrals) {
			var sums []float64
			for nodes := range slices.Chunk(integrand, group.size()) {
				sums = append(sums, floats.Dot(nodes, group.Weights))
			}
			leaves, table = append(leaves, diff.Hidden("integral", k)), append(table, sums)
		}
		if err == nil {
			values = diff.Tabulate(leaves, table, centres.len(), outer...)
		}
	} else {
		values = tabulate(centres, residuals)
	}
	for _, column := range values {
		misses = append(misses, rms(column))
	}
	return misses, err
}
