package problem

import (
	"fmt"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/kernels"
)

// maxPlaceParts limits the alternatives of a place, and the parts of each.
const maxPlaceParts = 256

// An alternative is one of the parts of a place that bars join.
type alternative struct {
	geom.Clause
	text excerpt
	rest bool
	list *geom.List // the set of points that it names, if any
}

// alternatives reads a place.
func (c *compiler) alternatives(place string) ([]alternative, error) {
	if place == "" {
		return []alternative{{}}, nil
	}
	text := excerptOf(place)
	if err := text.checkBrackets(); err != nil {
		return nil, err
	}
	if len(text.split("|", ",")) > maxPlaceParts {
		return nil, text.errorf("a place may have at most %d parts", maxPlaceParts)
	}
	var all []alternative
	for _, clause := range text.split("|") {
		a := alternative{text: clause}
		for _, part := range clause.split(",") {
			if err := c.narrow(&a, part); err != nil {
				return nil, err
			}
		}
		all = append(all, a)
	}
	return all, nil
}

// narrow adds one of the parts that commas join.
func (c *compiler) narrow(a *alternative, part excerpt) error {
	word, chain := part.String(), part.comparisons()
	function, inner, _ := part.call()
	_, isShape := c.shapes.named[word]
	switch {
	case len(chain) > 0:
		for _, link := range chain {
			if err := c.compare(&a.Clause, link); err != nil {
				return err
			}
		}
	case word == "domain":
	case word == "boundary" || word == "rest":
		a.Boundary, a.rest = true, a.rest || word == "rest"
	case isShape:
		a.Outlines, c.shapes.used[word] = append(a.Outlines, c.shapes.named[word]), true
	case c.lists[word] != nil && a.list != nil:
		return part.errorf("a place may name only one set of points")
	case c.lists[word] != nil:
		a.list, c.usedLists = c.lists[word], append(c.usedLists, word)
	case function == "inside":
		shape, err := c.shape(inner)
		a.Inside = append(a.Inside, shape)
		return err
	case slices.Contains(c.coordinateNames(), word):
		return part.errorf(`a coordinate alone is no place: write "%s = 0", with the quotes`, word)
	case diff.IsName(word):
		return part.errorf("unknown place %q%s", word, hint(word, slices.Concat(sortedKeys(c.shapes.named), sortedKeys(c.lists), []string{"boundary", "rest", "domain"})))
	default:
		return part.errorf("a place should be here: boundary, rest, a shape's name, inside(SHAPE), or a comparison such as x = 0")
	}
	return nil
}

// compare adds a comparison: as a bound if it is linear in one coordinate, and otherwise as a line or a test.
func (c *compiler) compare(clause *geom.Clause, link comparison) error {
	excess, err := link.difference(c.scope.Parse)
	if err != nil {
		return err
	}
	if forbidden := leaves &^ diff.KindCoordinate; excess.Has(forbidden) {
		return link.left.errorf("a place compares coordinates with constants, but this %s", mentions(excess, forbidden))
	}
	signs := map[string][2]geom.Comparison{
		"=": {geom.Equal, geom.Equal}, "<": {geom.Below, geom.Above}, "<=": {geom.AtMost, geom.AtLeast},
		">": {geom.Above, geom.Below}, ">=": {geom.AtLeast, geom.AtMost},
	}
	coordinates, names := diff.Find(diff.KindCoordinate, excess), c.coordinateNames()
	sign, ok := signs[link.sign]
	if !ok || len(coordinates) == 0 {
		return link.left.errorf("a place compares a coordinate by =, <, <=, > or >=")
	}
	slopeAlong := func(name string) float64 { // 0 unless it is constant
		if slope, linear := diff.Partial(excess, diff.Coordinate(name)).Constant(); linear && finite(slope) {
			return slope
		}
		return 0
	}
	level := 0 - diff.Eval(excess, func(diff.Expr) float64 { return 0 })
	if slope := slopeAlong(coordinates[0].Name()); slope != 0 && len(coordinates) == 1 {
		bound := geom.Bound{Axis: slices.Index(names, coordinates[0].Name()), Comparison: sign[0], Value: level / slope}
		if slope < 0 {
			bound.Comparison = sign[1]
		}
		clause.Bounds = append(clause.Bounds, bound)
		return nil
	}
	if link.sign == "=" {
		space := c.spaceNames()
		if len(space) != 2 || len(coordinates) != 2 || slopeAlong(space[0]) == 0 || slopeAlong(space[1]) == 0 {
			return link.left.errorf("= in a place fixes one coordinate, as in x = 0, or gives a straight line in a plane; for a curve, name a shape")
		}
		clause.Lines = append(clause.Lines, geom.Line{A: slopeAlong(space[0]), B: slopeAlong(space[1]), C: level})
		return nil
	}
	excessAt := pointFunction(excess, names)
	clause.Tests = append(clause.Tests, func(point []float64) bool { return link.holds(excessAt(point)) })
	return nil
}

// pointFunction returns an expression of the named coordinates as a function. Samplers call it in every
// step and from any goroutine, so it keeps its values on the stack.
func pointFunction(e diff.Expr, names []string) func(point []float64) float64 {
	type step struct {
		op   kernels.Op
		args [3]int
	}
	var numbers []float64
	var steps []step
	slots := map[diff.Expr]int{}
	for i, part := range slices.Concat(diff.Coordinates(names), diff.Find(diff.KindConstant, e), diff.Find(diff.KindOperation, e)) {
		slots[part] = i
		if number, ok := part.Constant(); ok {
			numbers = append(numbers, number)
		} else if op, args := part.Operation(); args != nil {
			s := step{op: op}
			for j, arg := range args {
				s.args[j] = slots[arg]
			}
			steps = append(steps, s)
		}
	}
	result := slots[e]
	return func(point []float64) float64 {
		values := append(append(make([]float64, 0, 128), point...), numbers...)
		for _, s := range steps {
			values = append(values, s.op.Apply(values[s.args[0]], values[s.args[1]], values[s.args[2]], 0))
		}
		return values[result]
	}
}

// difference returns the left side less the right.
func (c comparison) difference(parse func(string) (diff.Expr, error)) (diff.Expr, error) {
	left, err := parse(c.left.String())
	if err != nil {
		return left, c.left.widen(err)
	}
	right, err := parse(c.right.String())
	if err != nil {
		return right, c.right.widen(err)
	}
	return diff.Sub(left, right), nil
}

// holds reports whether the comparison is true when its left side exceeds its right by so much.
func (c comparison) holds(excess float64) bool {
	switch c.sign {
	case "<":
		return excess < 0
	case "<=":
		return excess <= 0
	case ">":
		return excess > 0
	case ">=":
		return excess >= 0
	case "!=":
		return excess < 0 || excess > 0
	}
	return excess == 0
}

// region builds a place, in which rest is the boundary less the regions taken.
func (c *compiler) region(alternatives []alternative, taken []*geom.Region) (*geom.Region, error) {
	domain := c.system.Domain
	clauses := make([]geom.Clause, len(alternatives))
	for i, a := range alternatives {
		if a.list != nil {
			return c.listedRegion(a, len(alternatives))
		}
		if clauses[i] = a.Clause; a.rest {
			clauses[i].Except = taken
		}
	}
	region, err := domain.Place(clauses...)
	if err == nil {
		return region, nil
	}
	i := slices.IndexFunc(clauses, func(clause geom.Clause) bool {
		_, err := domain.Place(clause)
		return err != nil
	})
	a := alternatives[i]
	return nil, a.text.errorf("the place %q has no points: %s", a.text, c.whyEmpty(a))
}

func (c *compiler) whyEmpty(a alternative) string {
	for _, bound := range a.Bounds {
		if _, err := c.system.Domain.Place(geom.Clause{Bounds: []geom.Bound{bound}}); err != nil {
			x := c.system.Coordinates[bound.Axis]
			return fmt.Sprintf("it is outside the domain, where %s runs from %.15g to %.15g", x.Name, x.Min, x.Max)
		}
	}
	switch {
	case a.Boundary && c.system.Domain.Boundary().Empty():
		return "the domain has no boundary, which needs a space coordinate that is not periodic"
	case a.rest:
		return "the other conditions leave none of the boundary there"
	case len(a.Outlines) > 0:
		return "no such part of the outline borders the domain"
	}
	return "no part of the domain matches it"
}
