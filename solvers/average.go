package solvers

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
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
		var err error
		switch {
		case timeAxis(system) >= 0 && (field.Gauge == "time" || field.Gauge == "" && field.FloatingInTime):
			err = levelInTime(system, &ensemble, diff.Field(field.Name))
		case field.Gauge != "" || field.Floating:
			err = level(system, &ensemble, diff.Field(field.Name))
		}
		if err != nil {
			return nil, err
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

// level shifts each member's field by the constant that gives it the first member's mean.
func level(system *problem.System, ensemble *nn.Model, field diff.Expr) error {
	points, first := supportPoints(system, field), 0.0
	for i, member := range ensemble.Members {
		values, err := predict(memberOf(ensemble, i), points, []diff.Expr{field})
		if err != nil {
			return err
		}
		mean, _ := meanAndSpread(values[0])
		if i == 0 {
			first = mean
		}
		for w := range member {
			shift(&member[w], field, diff.Const(first-mean))
		}
	}
	return nil
}

func shift(window *nn.Window, field, by diff.Expr) {
	window.Outputs = maps.Clone(window.Outputs)
	window.Outputs[field] = diff.Add(window.Outputs[field], by)
}

// levelInTime shifts the field in each window of each member by a polynomial in time, so that its mean over the same
// points of space follows one curve. That curve is the first member's, smoothed across its windows.
func levelInTime(system *problem.System, ensemble *nn.Model, field diff.Expr) error {
	const places = 64
	axis := timeAxis(system)
	time, support := system.Coordinates[axis], supportPoints(system, field)
	var picked []int
	for k := range places {
		picked = append(picked, k*support.len()/places)
	}
	points := support.pick(picked)
	meanOf := func(model *nn.Model) (func(t float64) float64, error) {
		predictor, err := nn.CompilePredictor[float64](model, field)
		return func(t float64) float64 {
			points[axis] = slices.Repeat([]float64{t}, places)
			mean, _ := meanAndSpread(predictor.PredictColumns(points)[0])
			return mean
		}, err
	}
	first, err := meanOf(memberOf(ensemble, 0))
	if err != nil {
		return err
	}
	curve := interpolate(time, first)
	for i, member := range ensemble.Members {
		mean, err := meanOf(memberOf(ensemble, i))
		if err != nil {
			return err
		}
		shifts := make([]diff.Expr, len(member))
		for w := range member {
			window := time
			if w > 0 {
				window.Min = member[w].From
			}
			if w+1 < len(member) {
				window.Max = member[w+1].From
			}
			shifts[w] = interpolate(window, func(t float64) float64 { return diff.Eval(curve, func(diff.Expr) float64 { return t }) - mean(t) })
		}
		for w, by := range shifts {
			shift(&member[w], field, by)
		}
	}
	return nil
}

// interpolate returns the polynomial through a function's values at Chebyshev's nodes in a coordinate's range.
// It is in Newton's form, which is stable if nodes that follow each other lie far apart.
func interpolate(c problem.Coordinate, f func(float64) float64) diff.Expr {
	const order = 5 // there are 2^order nodes
	middle, quarter := (c.Min+c.Max)/2, (c.Max-c.Min)/4
	var nodes, coefficients [1 << order]float64
	for k := range uint8(len(nodes)) {
		nodes[k] = 2 * math.Cos(math.Pi*(float64(bits.Reverse8(k)>>(8-order))+0.5)/float64(len(nodes)))
		coefficients[k] = f(middle + quarter*nodes[k])
		for j := range k {
			coefficients[k] = (coefficients[k] - coefficients[j]) / (nodes[k] - nodes[j])
		}
	}
	s, polynomial := diff.Scale(1/quarter, diff.Sub(diff.Coordinate(c.Name), diff.Const(middle))), diff.Const(0)
	for k, node := range slices.Backward(nodes[:]) {
		polynomial = diff.Add(diff.Const(coefficients[k]), diff.Mul(diff.Sub(s, diff.Const(node)), polynomial))
	}
	return polynomial
}
