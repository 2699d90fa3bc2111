package problem

import (
	"cmp"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
)

// mainNetwork is the name of the one that [network] describes.
const mainNetwork = "main"

// settings checks the tables of settings, and shares the fields out among the networks.
func (c *compiler) settings() error {
	p := c.problem
	if len(p.Network.Fields) > 0 {
		return c.errorf("network.fields", "the main network has the fields that no [networks.NAME] lists, so it takes no list")
	}
	main := NamedNetwork{Name: mainNetwork, Network: p.Network}
	main.Fields = slices.Clone(p.Fields)
	for _, name := range sortedKeys(p.Networks) {
		k, network := key("networks").child(name), p.Networks[name]
		if name == main.Name || !diff.IsName(name) {
			return c.errorf(k, "a network's name must be an identifier, and not main, which is that of [network]")
		}
		if len(network.Fields) == 0 {
			return c.errorf(k, `the network %s needs its fields, as in fields = ["p"]`, name)
		}
		for i, field := range network.Fields {
			at, index := k.child("fields").item(i), slices.Index(main.Fields, field)
			if index < 0 {
				return cmp.Or(c.mustBe(at, field, "a field", p.Fields), c.errorf(at, "the field %s is given to a network twice", field))
			}
			main.Fields = slices.Delete(main.Fields, index, index+1)
		}
		named := NamedNetwork{Name: name, Network: network}
		if err := c.network(k, &named); err != nil {
			return err
		}
		c.system.Networks = append(c.system.Networks, named)
	}
	if err := c.network("network", &main); err != nil {
		return err
	}
	if len(main.Fields) > 0 {
		c.system.Networks = slices.Insert(c.system.Networks, 0, main)
	}
	var sets []string
	for i, data := range p.Data {
		sets = append(sets, data.nameAt(key("data").item(i)))
	}
	return cmp.Or(c.faulted("train", p.Train.validate(sets)), c.filter())
}

// filter checks the filter, and names the coordinates whose spacing is to be chosen.
func (c *compiler) filter() error {
	filter := &c.system.Filter
	if slices.Equal(filter.Auto, []string{AllOfSpace}) {
		filter.Auto = nil
		for _, axis := range c.system.Coordinates {
			if axis.Space {
				filter.Auto = append(filter.Auto, axis.Name)
			}
		}
		if filter.Auto == nil {
			return c.errorf("filter.spacing", `there is no coordinate of space to filter along: name others, as in spacing = { t = "auto" }`)
		}
	}
	if err := c.faulted("filter", filter.validate(c.coordinateNames())); err != nil {
		return err
	}
	if filter.Kind == "none" || len(filter.Auto) == 0 {
		filter.Auto = nil
	}
	if filter.Auto != nil && (len(c.problem.Data) == 0 || len(c.problem.Equations) == 0) {
		return c.errorf("filter.spacing", "a spacing is chosen by how well the equations predict held-out data, so it needs equations and [[data]]")
	}
	return nil
}

// network checks a network's settings and reads its features.
func (c *compiler) network(k key, n *NamedNetwork) error {
	for i, text := range n.Features {
		feature, err := c.expression(k.child("features").item(i), text, "a feature", diff.KindCoordinate)
		if err != nil {
			return err
		}
		n.Inputs = append(n.Inputs, feature)
	}
	openTime := func(c Coordinate) bool { return c.IsTime() && !c.Periodic }
	if n.Cycle && (len(c.problem.Data) == 0 || !slices.ContainsFunc(c.system.Coordinates, openTime)) {
		return c.errorf(k.child("cycle"), "a cycle is found from data in time, so it needs [[data]], and a t that is not periodic")
	}
	return c.faulted(k, n.validate(n.Fields))
}

func (c *compiler) faulted(table key, f *fault) error {
	if f == nil {
		return nil
	}
	return c.errorf(table+"."+key(f.key), "%s", f.cause)
}

// fields reads what is said of each field: its output expression and its gauge.
func (c *compiler) fields() error {
	p := c.problem
	for _, name := range sortedKeys(p.Gauge) {
		k := key("gauge").child(name)
		if err := cmp.Or(c.mustBe(k, name, "a field", p.Fields), c.mustBe(k, p.Gauge[name], "a gauge", []string{"constant", "time"})); err != nil {
			return err
		}
		isTime := func(r Range) bool { return r.Name == "t" }
		if p.Gauge[name] == "time" && !slices.ContainsFunc(p.Domain.Coordinates, isTime) {
			return c.errorf(k, `the domain has no time t; write %s = "constant"`, name)
		}
	}
	for _, name := range sortedKeys(p.Output) {
		if err := c.mustBe(key("output").child(name), name, "a field", p.Fields); err != nil {
			return err
		}
	}
	for _, name := range p.Fields {
		field := Field{Name: name, Output: diff.Field(name), Gauge: p.Gauge[name]}
		if text, ok := p.Output[name]; ok {
			k := key("output").child(name)
			var err error
			if field.Output, err = c.expression(k, text, "an output", diff.KindCoordinate|diff.KindField); err != nil {
				return err
			}
			if !field.Output.Has(diff.KindField) || diff.Order(field.Output) > 0 {
				return c.errorf(k, `an output must use the network's value, and no derivative of it, as in %[1]s = "x*(1 - x)*%[1]s"`, name)
			}
		}
		c.system.Fields = append(c.system.Fields, field)
	}
	return nil
}

// expression reads a value that may hold only some kinds of leaf.
func (c *compiler) expression(k key, value Value, role string, allowed diff.Kind) (diff.Expr, error) {
	text, err := expressionOf(value)
	if err != nil {
		return diff.Expr{}, c.errorf(k, "%s %v", role, err)
	}
	e, err := c.scope.Parse(text)
	if err == nil && e.Has(leaves&^allowed) {
		err = excerptOf(text).errorf("%s cannot be this, which %s", role, mentions(e, leaves&^allowed))
	}
	return e, c.blame(k, err)
}

// quantity reads the key of an observed or exact quantity.
func (c *compiler) quantity(k key, text string, allowed diff.Kind) (diff.Expr, error) {
	e, err := c.expression(k, text, "a measured quantity", allowed|diff.KindCoordinate)
	if err == nil && !e.Has(allowed) {
		err = c.errorf(k, "%q holds no field, so there is nothing to compare with it", text)
	}
	return e, err
}

// inFieldOrder returns the keys of a table: fields as they were declared, and then the others sorted.
func (c *compiler) inFieldOrder(table map[string]Value) []string {
	rank := func(name string) int {
		if i := slices.Index(c.problem.Fields, name); i >= 0 {
			return i
		}
		return len(c.problem.Fields)
	}
	names := sortedKeys(table)
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	return names
}

func (c *compiler) exact() (err error) {
	for _, text := range c.inFieldOrder(c.problem.Exact) {
		k, truth := key("exact").child(text), Truth{Text: text}
		if truth.Expr, err = c.quantity(k, text, diff.KindField); err != nil {
			return err
		}
		if truth.Value, err = c.expression(k, c.problem.Exact[text], "an exact solution", diff.KindCoordinate); err != nil {
			return err
		}
		c.system.Exact = append(c.system.Exact, truth)
	}
	return nil
}
