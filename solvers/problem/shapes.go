package problem

import (
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
)

const (
	maxShapeNumbers = 4000   // in a shape, counting those of every shape that it uses
	maxAllNumbers   = 20_000 // written in all shapes and places
)

type primitive struct {
	parameters string
	space      int
	build      func(a []float64) (*geom.Shape, error)
}

var primitives = map[string]primitive{
	"rect":    {"x0, y0, x1, y1", 2, func(a []float64) (*geom.Shape, error) { return geom.Brick(a[:2], a[2:]) }},
	"disk":    {"x, y, r", 2, func(a []float64) (*geom.Shape, error) { return geom.Ellipse(a[0], a[1], a[2], a[2]) }},
	"ellipse": {"x, y, a, b", 2, func(a []float64) (*geom.Shape, error) { return geom.Ellipse(a[0], a[1], a[2], a[3]) }},
	"polygon": {"x0, y0, x1, y1, x2, y2, ...", 2, geom.Polygon},
	"cuboid":  {"x0, y0, z0, x1, y1, z1", 3, func(a []float64) (*geom.Shape, error) { return geom.Brick(a[:3], a[3:]) }},
	"ball":    {"x, y, z, r", 3, func(a []float64) (*geom.Shape, error) { return geom.Ball(a[0], a[1], a[2], a[3]) }},
}

func (p primitive) takes(n int) bool {
	if strings.HasSuffix(p.parameters, "...") {
		return n >= 6 && n%2 == 0
	}
	return n == strings.Count(p.parameters, ",")+1
}

// A shapeReader holds the shapes that have been read.
type shapeReader struct {
	named   map[string]*geom.Shape
	numbers map[*geom.Shape]int
	pending []string // shapes being read, outermost first
	used    map[string]bool
	written int // numbers
}

// geometry builds the domain.
func (c *compiler) geometry() (err error) {
	const k = key("domain.shape")
	c.shapes = shapeReader{named: map[string]*geom.Shape{"box": geom.Box}, numbers: map[*geom.Shape]int{geom.Box: 1}, used: map[string]bool{}}
	for _, name := range sortedKeys(c.problem.Shapes) {
		if _, err := c.namedShape(excerptOf(name)); err != nil {
			return err
		}
	}
	shape := geom.Box
	if text := c.problem.Domain.Shape; text != "" {
		if shape, err = c.shape(excerptOf(text)); err != nil {
			return c.blame(k, err)
		}
	}
	var axes []geom.Axis
	for _, x := range c.system.Coordinates {
		axes = append(axes, geom.Axis{Min: x.Min, Max: x.Max, Space: x.Space, Periodic: x.Periodic})
	}
	if c.system.Domain, err = geom.NewDomain(axes, shape); err != nil {
		return c.errorf(k, "the shape %q leaves no domain: %v", c.problem.Domain.Shape, err)
	}
	for i, axis := range c.system.Domain.Axes() { // A union with the box may have made them grow.
		c.system.Coordinates[i].Min, c.system.Coordinates[i].Max = axis.Min, axis.Max
		c.scope.Axes[i] = c.system.Coordinates[i].Axis
	}
	if c.system.Domain.Overhangs(shape) {
		c.warnf("the domain's shape reaches beyond the ranges, and is clipped to them; widen them, or write \"box & (%s)\"", c.problem.Domain.Shape)
	}
	return nil
}

// shape reads shapes joined by operators, from left to right.
func (c *compiler) shape(text excerpt) (*geom.Shape, error) {
	if err := text.checkBrackets(); err != nil {
		return nil, err
	}
	operators := map[string]geom.Operator{"+": geom.Union, "-": geom.Difference, "&": geom.Intersection}
	operands := text.split(diff.Spellings(sortedKeys(operators)...)...)
	shape, err := c.operand(operands[0])
	for i := 1; err == nil && i < len(operands); i++ {
		var right *geom.Shape
		if right, err = c.operand(operands[i]); err == nil {
			numbers := c.shapes.numbers[shape] + c.shapes.numbers[right]
			shape = geom.Combine(shape, operators[diff.Respell(operands[i-1].gap(operands[i]).String())], right)
			err = c.shapes.count(shape, numbers, operands[i])
		}
	}
	return shape, err
}

func (r *shapeReader) count(shape *geom.Shape, numbers int, text excerpt) error {
	if r.numbers[shape] = numbers; numbers > maxShapeNumbers {
		return text.errorf("a shape may be made of at most %d numbers", maxShapeNumbers)
	}
	return nil
}

func (c *compiler) operand(text excerpt) (*geom.Shape, error) {
	name, inner, isCall := text.call()
	switch {
	case diff.IsName(text.String()):
		c.shapes.used[text.String()] = true
		return c.namedShape(text)
	case !isCall || inner.checkBrackets() != nil || name != "" && !diff.IsName(name):
		return nil, text.errorf("a shape should be here: a name, or one such as disk(0, 0, 1), joined to others by +, - or &")
	case name == "":
		return c.shape(inner)
	}
	return c.primitive(name, text, inner.split(","))
}

func (c *compiler) namedShape(text excerpt) (*geom.Shape, error) {
	r, name := &c.shapes, text.String()
	if shape, ok := r.named[name]; ok {
		return shape, nil
	}
	definition, ok := c.problem.Shapes[name]
	if !ok {
		return nil, text.errorf("unknown shape %q%s", name, hint(name, append(sortedKeys(c.problem.Shapes), "box")))
	}
	if start := slices.Index(r.pending, name); start >= 0 {
		return nil, text.errorf("%s is defined in a cycle: %s → %[1]s", name, strings.Join(r.pending[start:], " → "))
	}
	r.pending = append(r.pending, name)
	shape, err := c.shape(excerptOf(definition))
	r.pending, r.named[name] = r.pending[:len(r.pending)-1], shape
	return shape, c.blame(key("shapes").child(name), err)
}

func (c *compiler) primitive(name string, text excerpt, arguments []excerpt) (*geom.Shape, error) {
	space := c.spaceNames()
	p, ok := primitives[name]
	switch {
	case !ok:
		return nil, text.errorf("unknown kind of shape %q%s", name, hint(name, sortedKeys(primitives)))
	case p.space != len(space):
		return nil, text.errorf("%s needs %d space coordinates, and the domain has %d", name, p.space, len(space))
	case !p.takes(len(arguments)):
		return nil, text.errorf("write %s(%s), not with %d numbers", name, p.parameters, len(arguments))
	case len(arguments) > maxShapeNumbers:
		return nil, c.shapes.count(nil, len(arguments), text)
	}
	if c.shapes.written += len(arguments); c.shapes.written > maxAllNumbers {
		return nil, text.errorf("the shapes may be made of at most %d numbers in all", maxAllNumbers)
	}
	numbers := make([]float64, len(arguments))
	for i, argument := range arguments {
		var err error
		if numbers[i], err = constant(c.scope, argument); err != nil {
			return nil, err
		}
	}
	shape, err := p.build(inAxisOrder(numbers, space))
	if err != nil {
		return nil, text.errorf("this is no %s: %v", name, err)
	}
	return shape, c.shapes.count(shape, len(numbers), text)
}

// inAxisOrder makes a shape's x mean the coordinate x, even if y was declared first.
// Coordinates with other names go by position.
func inAxisOrder(numbers []float64, space []string) []float64 {
	usual := []string{"x", "y", "z"}[:len(space)]
	if !slices.Equal(slices.Sorted(slices.Values(space)), usual) {
		return numbers
	}
	ordered := slices.Clone(numbers)
	for i := range len(numbers) - len(numbers)%len(space) { // A radius may follow the last whole point.
		axis := i % len(space)
		ordered[i] = numbers[i-axis+slices.Index(usual, space[axis])]
	}
	return ordered
}
