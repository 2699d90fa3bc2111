package problem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
)

// Options says how to compile a problem. The zero value works.
type Options struct {
	// DataDir is searched first, by base name, for every data file and download.
	DataDir string
}

// A compiler builds a System from a Problem, one step after another.
type compiler struct {
	problem *Problem
	options Options
	system  *System

	// scope reads expressions. The ranges are read before it is complete, with early.
	scope, early *diff.Scope
	shapes       shapeReader
	lists        map[string]*geom.List // those of [points]
	usedLists    []string
	names        map[string]bool // of relations and observations
	weights      map[string]bool // the names that [weights] may use
	free         []*geom.Region  // places that were given an empty list
	kept         int64           // values of data and points
}

// Compile checks the problem, reads its data, and returns what a solver works from. It changes nothing in p.
func (p *Problem) Compile(ctx context.Context, options Options) (*System, error) {
	c := &compiler{
		problem: p, options: options, names: map[string]bool{}, weights: map[string]bool{},
		system: &System{Title: p.Title, Description: p.Description, Train: p.Train, Filter: p.Filter, source: p.source},
	}
	steps := []func() error{
		c.checkCounts, c.declare, c.coordinates, c.unknowns, c.geometry, c.settings, c.checkNetworkSizes, c.fields, c.checkDataFolder,
		func() error { return c.pointLists(ctx) },
		c.relations, c.checkPointCounts, c.exact,
		func() error { return c.datasets(ctx) },
		c.checkCarried, c.checkWeights, c.review,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return c.system, nil
}

func (c *compiler) errorf(k key, format string, args ...any) error {
	return c.problem.source.locate(k).errorf(format, args...)
}

// blame gives an error the position of a key, or that of the constant in whose definition it lies.
func (c *compiler) blame(k key, err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	if mistake, ok := errors.AsType[*diff.SyntaxError](err); ok && mistake.Definition != "" {
		k = key("constants").child(mistake.Definition)
	}
	return c.errorf(k, "%v", err)
}

func (c *compiler) warnf(format string, args ...any) {
	c.system.Warnings = append(c.system.Warnings, fmt.Sprintf(format, args...))
}

func sortedKeys[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }

// placeWords have a meaning of their own in places and shapes.
var placeWords = []string{"boundary", "box", "rest", "domain", "inside"}

// declare checks that all names are unique identifiers, and makes the early scope.
func (c *compiler) declare() error {
	p := c.problem
	if len(p.Fields) == 0 && len(p.Network.Fields) > 0 {
		return slipped(&node{at: p.source.locate("network.fields")}, "network", "fields")
	}
	if len(p.Fields) == 0 {
		return c.errorf("fields", `no fields are declared: start with a line such as fields = ["u"]`)
	}
	type declaration struct {
		at         key
		name, role string
	}
	var all []declaration
	c.early = &diff.Scope{Fields: p.Fields, Definitions: map[string]string{}, Cumulative: true}
	for _, r := range p.Domain.Coordinates {
		all = append(all, declaration{key("domain").child(r.Name), r.Name, "a coordinate"})
		c.early.Axes = append(c.early.Axes, diff.Axis{Name: r.Name, Space: r.Name != "t"})
	}
	for _, r := range p.Inputs {
		all = append(all, declaration{key("inputs").child(r.Name), r.Name, "an input"})
		c.early.Axes = append(c.early.Axes, diff.Axis{Name: r.Name})
	}
	for i, name := range p.Fields {
		all = append(all, declaration{key("fields").item(i), name, "a field"})
	}
	for _, name := range sortedKeys(p.Constants) {
		k := key("constants").child(name)
		text, err := expressionOf(p.Constants[name])
		if err != nil {
			return c.blame(k, fmt.Errorf("%s %w", name, err))
		}
		all, c.early.Definitions[name] = append(all, declaration{k, name, "a constant"}), text
	}
	for _, unknown := range p.Unknowns {
		all = append(all, declaration{key("unknowns").child(unknown.Name), unknown.Name, "an unknown"})
		c.early.Variables = append(c.early.Variables, unknown.Name)
	}
	for _, name := range sortedKeys(p.Shapes) {
		all = append(all, declaration{key("shapes").child(name), name, "a shape"})
	}
	for _, name := range sortedKeys(p.Points) {
		all = append(all, declaration{key("points").child(name), name, "a set of points"})
	}
	earlier := map[string]declaration{}
	for _, d := range all {
		switch first, taken := earlier[d.name]; {
		case !diff.IsName(d.name):
			return c.errorf(d.at, "%q cannot name %s: a name is a letter or _, then letters, digits and _", d.name, d.role)
		case diff.Reserved(d.name) || slices.Contains(placeWords, d.name):
			return c.errorf(d.at, "%q is built in and reserved, so it cannot name %s", d.name, d.role)
		case taken:
			if p.source.locate(first.at).override {
				d.at = first.at
			}
			return c.errorf(d.at, "%q is declared twice: as %s and as %s", d.name, first.role, d.role)
		}
		earlier[d.name] = d
	}
	c.system.Definitions = c.early.Definitions
	return nil
}

// expressionOf returns the text of a value. Its error follows the name of the value.
func expressionOf(value Value) (string, error) {
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		return v.String(), nil
	case v.CanInt() || v.CanUint() || v.CanFloat():
		if number := v.Convert(reflect.TypeFor[float64]()).Float(); finite(number) {
			return fmt.Sprint(number), nil
		}
	}
	return "", fmt.Errorf("must be a finite number or an expression, not %v", value)
}

// constant evaluates an expression that must be a number.
func constant(scope *diff.Scope, text excerpt) (float64, error) {
	e, err := scope.Parse(text.String())
	if err != nil {
		return 0, text.widen(err)
	}
	value, ok := e.Constant()
	if !ok {
		return 0, text.errorf("this must be a constant, but it %s", mentions(e, leaves))
	}
	if !finite(value) {
		return 0, text.errorf("this is %v, not a finite number", value)
	}
	return value, nil
}

// leaves are the kinds of expression that a constant does not hold.
const leaves = diff.KindCoordinate | diff.KindField | diff.KindVariable | diff.KindNormal | diff.KindBar

// mentions names the first part of an expression that is of one of the kinds, to end a message with.
func mentions(e diff.Expr, kinds diff.Kind) string {
	for _, part := range diff.Find(kinds, e) {
		switch part.Kind() {
		case diff.KindCoordinate:
			return "uses the coordinate " + part.Name()
		case diff.KindField:
			return "uses the field " + part.Name()
		case diff.KindVariable:
			return "uses the unknown " + part.Name()
		case diff.KindNormal:
			return "uses a normal"
		default:
			return "uses bar(), which only equations may"
		}
	}
	return "is not"
}

func (c *compiler) number(k key, value Value) (float64, error) {
	text, err := expressionOf(value)
	if err != nil {
		return 0, c.errorf(k, "%s %v", k, err)
	}
	number, err := constant(c.early, excerptOf(text))
	return number, c.blame(k, err)
}

// coordinates reads the ranges, and completes the scope with them.
func (c *compiler) coordinates() error {
	p := c.problem
	if len(c.early.Axes) == 0 {
		return c.errorf("domain", "there are no coordinates: give each a range under [domain], as in x = [0, 1]")
	}
	c.scope = &diff.Scope{Fields: p.Fields, Variables: c.early.Variables, Definitions: c.early.Definitions, Cumulative: true}
	space := 0
	for i, r := range slices.Concat(p.Domain.Coordinates, p.Inputs) {
		coordinate, k := Coordinate{Axis: c.early.Axes[i]}, key("domain").child(r.Name)
		if coordinate.Input = i >= len(p.Domain.Coordinates); coordinate.Input {
			k = key("inputs").child(r.Name)
		} else if coordinate.Space {
			space++
		}
		if space > geom.MaxSpaceAxes || i >= geom.MaxAxes {
			return c.errorf(k, "there may be at most %d space coordinates, and %d in all", geom.MaxSpaceAxes, geom.MaxAxes)
		}
		if err := c.readRange(k, r, &coordinate.Axis); err != nil {
			return err
		}
		coordinate.Periodic = slices.Contains(p.Domain.Periodic, r.Name)
		c.system.Coordinates, c.scope.Axes = append(c.system.Coordinates, coordinate), append(c.scope.Axes, coordinate.Axis)
	}
	for i, name := range p.Domain.Periodic {
		if err := c.mustBe(key("domain.periodic").item(i), name, "a coordinate", c.coordinateNames()); err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) readRange(k key, r Range, axis *diff.Axis) (err error) {
	if axis.Min, err = c.number(k.item(0), r.Min); err != nil {
		return err
	}
	if axis.Max, err = c.number(k.item(1), r.Max); err != nil {
		return err
	}
	if end := k.item(1); c.problem.source.locate(end).override {
		k = end
	} else if start := k.item(0); c.problem.source.locate(start).override {
		k = start
	}
	// Beyond these, squares of lengths overflow, or too few floats lie in the range.
	const largest, finest = 1e100, 1e-12
	switch width, size := axis.Max-axis.Min, max(math.Abs(axis.Min), math.Abs(axis.Max)); {
	case width == 0:
		return c.errorf(k, "the range of %s is empty: both ends are %g", r.Name, axis.Min)
	case width < 0:
		return c.errorf(k, "the range of %s is empty, since it is reversed: write [%g, %g]", r.Name, axis.Max, axis.Min)
	case size > largest || width < max(1/largest, finest*size):
		return c.errorf(k, "the range of %s is too extreme to compute with: shift it or change its unit", r.Name)
	}
	return nil
}

func (c *compiler) coordinateNames() []string {
	var names []string
	for _, axis := range c.early.Axes {
		names = append(names, axis.Name)
	}
	return names
}

func (c *compiler) spaceNames() []string {
	var space []string
	for _, axis := range c.scope.Axes {
		if axis.Space {
			space = append(space, axis.Name)
		}
	}
	return space
}

// mustBe refuses a name that is not among those that have a role.
func (c *compiler) mustBe(k key, name, role string, names []string) error {
	if slices.Contains(names, name) {
		return nil
	}
	return c.errorf(k, "%q is not %s%s", name, role, hint(name, names))
}

// hint suggests the nearest of some names or, if none is near, lists them.
func hint(name string, names []string) string {
	const most = 30
	if suggestion := diff.Suggestion(name, names); suggestion != "" || len(names) == 0 {
		return suggestion
	}
	if len(names) > most {
		names = append(names[:most:most], "...")
	}
	return "; the choices are " + strings.Join(names, ", ")
}

func (c *compiler) unknowns() error {
	for _, unknown := range c.problem.Unknowns {
		k, u := key("unknowns").child(unknown.Name), Parameter{Name: unknown.Name, Start: 1, Min: math.Inf(-1), Max: math.Inf(1)}
		read := func(name string, value Value, into *float64) (err error) {
			if value != nil {
				*into, err = c.number(k.child(name), value)
			}
			return err
		}
		if err := cmp.Or(read("min", unknown.Min, &u.Min), read("max", unknown.Max, &u.Max)); err != nil {
			return err
		}
		switch {
		case u.Min >= u.Max:
			return c.errorf(k.child("max"), "the bounds of %s are an empty range: min is %g and max is %g", u.Name, u.Min, u.Max)
		case finite(u.Min) && finite(u.Max):
			u.Start = (u.Min + u.Max) / 2
		case finite(u.Min):
			u.Start = u.Min + 1
		case finite(u.Max):
			u.Start = u.Max - 1
		}
		if err := read("start", unknown.Start, &u.Start); err != nil {
			return err
		}
		if u.Start < u.Min || u.Start > u.Max {
			return c.errorf(k.child("start"), "%s starts at %g, outside its bounds [%g, %g]", u.Name, u.Start, u.Min, u.Max)
		}
		c.system.Unknowns = append(c.system.Unknowns, u)
	}
	return nil
}
