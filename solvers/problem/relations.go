package problem

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
)

// relations compiles the conditions and the equations.
func (c *compiler) relations() (err error) {
	p := c.problem
	if len(p.Data) == 0 && !slices.ContainsFunc(p.Equations, func(rule Rule) bool { return len(rule.Relations) > 0 }) {
		return c.errorf("equations", `there are no equations and no data: add a line such as equations = ["lap(u) = 0"]`)
	}
	conditionRegions, taken, err := c.regions("conditions", p.Conditions, nil)
	if err != nil {
		return err
	}
	equationRegions, _, err := c.regions("equations", p.Equations, taken)
	if err != nil {
		return err
	}
	if c.system.Equations, err = c.terms("equations", p.Equations, equationRegions); err != nil {
		return err
	}
	if c.system.Conditions, err = c.terms("conditions", p.Conditions, conditionRegions); err != nil {
		return err
	}
	// The filter must not act on an integral, so one that was written as an equation becomes a condition.
	isIntegral := func(term Term) bool { return term.Quadrature != nil }
	for _, term := range c.system.Equations {
		if isIntegral(term) {
			c.system.Conditions = append(c.system.Conditions, term)
		}
	}
	c.system.Equations = slices.DeleteFunc(c.system.Equations, isIntegral)
	return nil
}

func (r Rule) key(table key) key {
	if r.Place == "" {
		return table
	}
	return table.child(r.Place)
}

// regions builds the place of each rule. Those of conditions add to what is taken from rest.
func (c *compiler) regions(table key, rules []Rule, taken []*geom.Region) (regions, nowTaken []*geom.Region, err error) {
	places := make([][]alternative, len(rules))
	for i, rule := range rules {
		if places[i], err = c.alternatives(rule.Place); err != nil {
			return nil, nil, c.blame(rule.key(table), err)
		}
	}
	regions = make([]*geom.Region, len(rules))
	// A place that narrows rest, as "rest, x > 0" does, goes before rest itself and takes from it.
	for _, turn := range []int{0, 1, 2} {
		before := taken
		for i, rule := range rules {
			if restTurn(places[i]) != turn {
				continue
			}
			if regions[i], err = c.region(places[i], before); err != nil {
				return nil, nil, c.blame(rule.key(table), err)
			}
			if table == "conditions" && turn < 2 && (regions[i].HasNormal() || !c.onlyIntegrals(rule)) {
				taken = append(slices.Clip(taken), regions[i])
			}
		}
	}
	return regions, taken, nil
}

// restTurn is 0 for a place that does not use rest, 1 for one that narrows it, and 2 for one that has it whole.
func restTurn(place []alternative) int {
	turn := 0
	for _, a := range place {
		if a.text.String() == "rest" {
			return 2
		}
		if a.rest {
			turn = 1
		}
	}
	return turn
}

func (c *compiler) terms(table key, rules []Rule, regions []*geom.Region) ([]Term, error) {
	var terms []Term
	count := 0
	for i, rule := range rules {
		term := Term{Place: cmp.Or(rule.Place, "domain"), Region: regions[i]}
		integrals := term
		for j, text := range rule.Relations {
			relation, isIntegral, err := c.relation(text, &integrals, table == "equations")
			if err != nil {
				return nil, c.blame(rule.key(table).item(j), err)
			}
			count++
			switch {
			case table == "equations":
				relation.Name = fmt.Sprintf("equation.%d", count)
			case diff.IsName(term.Place):
				relation.Name = fmt.Sprintf("%s.%d", term.Place, j+1)
			case len(rule.Relations) > 1:
				relation.Name = fmt.Sprintf("%s #%d", term.Place, j+1)
			default:
				relation.Name = term.Place
			}
			relation.Name = c.uniqueName(relation.Name)
			relation.Weight = c.weight(relation.Name, term.Place, string(table))
			if isIntegral {
				integrals.Relations = append(integrals.Relations, relation)
			} else {
				term.Relations = append(term.Relations, relation)
			}
		}
		terms = append(terms, term, integrals)
		// A place with an empty list has no term, but is still taken from rest.
		if len(rule.Relations) == 0 && table == "conditions" {
			c.free = append(c.free, term.Region)
		}
	}
	return slices.DeleteFunc(terms, func(term Term) bool { return len(term.Relations) == 0 }), nil
}

// relation reads a relation on a term's place. If it holds an integral, the term gets its quadrature.
func (c *compiler) relation(text string, term *Term, isEquation bool) (r Relation, isIntegral bool, err error) {
	r.Text = text
	if r.Left, r.Right, err = c.scope.ParseRelation(text); err != nil {
		return r, false, err
	}
	whole := excerptOf(text)
	if isIntegral = r.hasIntegral(); isIntegral {
		if err := c.integrate(&r, term); err != nil {
			return r, true, whole.errorf("%v", err)
		}
	}
	switch {
	case !diff.Sub(r.Left, r.Right).Has(diff.KindField | diff.KindVariable):
		err = whole.errorf("this relation holds no field or unknown, or they cancel, so nothing can satisfy it")
	case (r.Left.Has(diff.KindBar) || r.Right.Has(diff.KindBar)) && !isEquation && !isIntegral:
		err = whole.errorf("bar() belongs in equations only: the filter never acts on conditions")
	case (r.Left.Has(diff.KindNormal) || r.Right.Has(diff.KindNormal)) && !term.Region.HasNormal():
		err = whole.errorf("this uses a normal (dn, nx, ny or nz), but the place %q has none; "+
			"a boundary, an outline, or a slice along one space coordinate has one", term.Place)
	}
	return r, isIntegral, err
}

func (c *compiler) uniqueName(wanted string) string {
	name := wanted
	for n := 2; c.names[name]; n++ {
		name = fmt.Sprintf("%s (%d)", wanted, n)
	}
	c.names[name] = true
	return name
}

// weight returns the weight of the first of the names, from the narrowest to the widest, that has one.
func (c *compiler) weight(names ...string) float64 {
	weight := 1.0
	for _, name := range slices.Backward(names) {
		c.weights[name] = true
		if given, ok := c.problem.Weights[name]; ok {
			weight = given
		}
	}
	return weight
}

func (c *compiler) checkWeights() error {
	for _, name := range sortedKeys(c.problem.Weights) {
		k := key("weights").child(name)
		if _, quoted := c.problem.source.positions[k]; !quoted {
			k = "weights." + key(name)
		}
		if err := c.mustBe(k, name, "the name of a relation, a place or a data set", sortedKeys(c.weights)); err != nil {
			return err
		}
		if weight := c.problem.Weights[name]; weight < 0 || !finite(weight) {
			return c.errorf(k, "the weight of %s must be a number from 0 up, not %g", name, weight)
		}
	}
	return nil
}
