package problem

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
)

func (r Relation) hasIntegral() bool { return diff.HasIntegral(r.Left) || diff.HasIntegral(r.Right) }

// onlyIntegrals reports whether a rule has relations, and all of them hold integrals. Its mistakes are reported later.
func (c *compiler) onlyIntegrals(rule Rule) bool {
	return len(rule.Relations) > 0 && !slices.ContainsFunc(rule.Relations, func(text string) bool {
		left, right, err := c.scope.ParseRelation(text)
		return err != nil || !Relation{Left: left, Right: right}.hasIntegral()
	})
}

// integrate turns a relation's integrals into sums over the term's quadrature, which it makes if need be.
func (c *compiler) integrate(r *Relation, term *Term) (err error) {
	over := c.scope.Integrated()
	if diff.HasFilter(r.Left) || diff.HasFilter(r.Right) {
		return errors.New("bar() cannot stand with integral() or mean(): the filter never acts on an integral")
	}
	outside := diff.Rewrite(func(e diff.Expr) (diff.Expr, bool) {
		return diff.Variable(e.String()), e.Kind() == diff.KindBar
	}, r.Left, r.Right)
	for _, leaf := range diff.Find(diff.KindField|diff.KindNormal|diff.KindCoordinate, outside...) {
		if leaf.Kind() != diff.KindCoordinate || slices.Contains(over, leaf.Name()) {
			return fmt.Errorf("outside its integrals this %s, which varies over the place; only what does not vary with %s may stand there",
				mentions(leaf, leaves), strings.Join(over, ", "))
		}
	}
	if term.Quadrature == nil {
		if term.Quadrature, err = c.quadrature(*term, over); err != nil {
			return err
		}
	}
	sides := diff.Integrate(floats.Sum(term.Quadrature.Weights), r.Left, r.Right)
	r.Left, r.Right = sides[0], sides[1]
	return nil
}

func (c *compiler) quadrature(term Term, over []string) (*Quadrature, error) {
	q := &Quadrature{}
	for axis, x := range c.system.Coordinates {
		if !x.Input && slices.Contains(over, x.Name) {
			q.Axes = append(q.Axes, axis)
		}
	}
	if len(q.Axes) == 0 {
		return nil, errors.New("an integral is taken over space, or else over t, and [domain] has neither")
	}
	var err error
	if q.Points, q.Weights, err = term.Region.Quadrature(q.Axes); err != nil {
		return nil, fmt.Errorf("no integral can be taken over the place %q: %w", term.Place, err)
	}
	return q, nil
}
