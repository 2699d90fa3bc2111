package solvers

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// Average returns an ensemble of all the members of some models of the system, of which there must be at least one.
// Where a field is fixed only up to a constant or a function of time, each member is shifted to the level of the first.
func Average(system *problem.System, models ...*nn.Model) (*nn.Model, error) {
	ensemble := *models[0]
	ensemble.Members = nil
	for _, model := range models {
		for _, member := range model.Members {
			ensemble.Members = append(ensemble.Members, slices.Clone(member))
		}
	}
	for _, field := range system.Fields {
		if field.Gauge != "" || field.Floating {
			if err := level(system, &ensemble, field); err != nil {
				return nil, err
			}
		}
	}
	return &ensemble, nil
}

// memberOf returns one member as a model of its own.
func memberOf(ensemble *nn.Model, i int) *nn.Model {
	member := *ensemble
	member.Members = ensemble.Members[i : i+1]
	return &member
}

// supportPoints returns a few thousand points of the places where a field means something.
func supportPoints(system *problem.System, field diff.Expr) (points columns) {
	const count = 4096
	regions := system.Support(field)
	if regions == nil {
		regions = []*geom.Region{system.Domain.Whole()}
	}
	for _, region := range regions {
		points = points.join(region.Sample(count/len(regions)+1, streamVerdict, geom.LowDiscrepancy).Coordinates)
	}
	return points
}

// level takes from each member's field the constant, or series in time, that best fits its difference from the first's.
func level(system *problem.System, ensemble *nn.Model, field problem.Field) error {
	leaf, basis := diff.Field(field.Name), []diff.Expr{diff.Const(1)}
	if axis := timeAxis(system); field.Gauge == "time" && axis >= 0 {
		basis = timeSeries(system.Coordinates[axis])
	}
	points := supportPoints(system, leaf)
	basis = basis[:min(len(basis), points.len())]
	var series mat.QR
	series.Factorize(mat.NewDense(len(basis), points.len(), slices.Concat(diff.Tabulate(coordinateLeaves(system), points, points.len(), basis...)...)).T())
	var first []float64
	for i, member := range ensemble.Members {
		values, err := predict(memberOf(ensemble, i), points, []diff.Expr{leaf})
		if err != nil {
			return err
		}
		if i == 0 {
			first = values[0]
			continue
		}
		floats.Sub(values[0], first)
		var coefficients mat.VecDense
		if series.SolveVecTo(&coefficients, false, mat.NewVecDense(points.len(), values[0])) != nil || !finite(mat.Sum(&coefficients)) {
			continue // A field that is not a number everywhere has no level.
		}
		for w := range member {
			outputs := maps.Clone(member[w].Outputs)
			for k, term := range basis {
				outputs[leaf] = diff.Add(outputs[leaf], diff.Scale(-coefficients.AtVec(k), term))
			}
			member[w].Outputs = outputs
		}
	}
	return nil
}

// timeSeries returns cosines over the range of time, and two powers that give the slopes at its ends, which cosines lack.
func timeSeries(time problem.Coordinate) []diff.Expr {
	const cosines = 24
	s := scaledCoordinate(time)
	if time.Periodic {
		s = diff.Scale(1/math.Pi, s)
	}
	basis := []diff.Expr{diff.Const(1), s, diff.Mul(s, s)}
	for k := range cosines {
		basis = append(basis, diff.Apply(kernels.OpCos, diff.Scale(float64(k+1)*math.Pi/2, diff.Add(s, diff.Const(1)))))
	}
	return basis
}
