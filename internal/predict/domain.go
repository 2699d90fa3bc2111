package predict

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// domainOf rebuilds the domain that a model was trained on.
func domainOf(ctx context.Context, model *nn.Model) (*geom.Domain, error) {
	// A problem needs an equation. Nothing but geometry is taken from the model, which must not name data to fetch.
	p := problem.Problem{Fields: model.Fields, Equations: problem.Everywhere(model.Fields[0] + " = 0")}
	if model.Domain == "" {
		for _, axis := range model.Axes { // In a box, it makes no difference which of them are space.
			p.Inputs = append(p.Inputs, problem.Range{Name: axis.Name, Min: axis.Min, Max: axis.Max})
		}
	} else {
		stated, err := problem.Parse("domain", []byte(model.Domain), nil)
		if err != nil {
			return nil, err
		}
		p.Domain, p.Inputs, p.Shapes, p.Constants = stated.Domain, stated.Inputs, stated.Shapes, stated.Constants
	}
	system, err := p.Compile(ctx, problem.Options{})
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(system.Coordinates, model.Coordinates(), func(c problem.Coordinate, name string) bool { return c.Name == name }) {
		return nil, errors.New("it has other coordinates than the model")
	}
	return system.Domain, nil
}

// inside reports whether a point, or its image a whole number of periods away, is in the domain.
func inside(domain *geom.Domain, point, scratch []float64) bool {
	copy(scratch, point)
	for i, axis := range domain.Axes() {
		if period := axis.Max - axis.Min; axis.Periodic && (point[i] < axis.Min || point[i] > axis.Max) {
			scratch[i] = axis.Min + math.Mod(math.Mod(point[i]-axis.Min, period)+period, period)
		}
	}
	return domain.Contains(scratch)
}
