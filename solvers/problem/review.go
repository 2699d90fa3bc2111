package problem

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
)

// review warns of what is allowed but looks wrong.
func (c *compiler) review() error {
	c.warnOfUnusedNames()
	c.warnOfGaps()
	c.warnOfContradictions()
	c.findFloatingFields(c.warnOfMissingConditions())
	// Constants that nothing uses have not been read yet, and must be right too.
	for _, name := range sortedKeys(c.problem.Constants) {
		if err := c.scope.Check(name); err != nil {
			return c.blame(key("constants").child(name), err)
		}
	}
	return nil
}

func (c *compiler) observedExpressions() []diff.Expr {
	var all []diff.Expr
	for _, set := range c.system.Data {
		for _, observed := range set.Observed {
			all = append(all, observed.Expr)
		}
	}
	return all
}

// trainedLeaves returns the fields, derivatives and unknowns that relations and data hold.
func (c *compiler) trainedLeaves() []diff.Expr {
	trained := c.observedExpressions()
	for _, term := range slices.Concat(c.system.Equations, c.system.Conditions) {
		for _, relation := range term.Relations {
			trained = append(trained, relation.Left, relation.Right)
		}
	}
	return diff.Find(diff.KindField|diff.KindVariable, trained...)
}

// findFloatingFields marks the fields that are fixed only up to a constant. It warns of those that
// have no gauge, unless they are short of conditions, which is then the likelier cause.
func (c *compiler) findFloatingFields(short []string) {
	leaves := c.trainedLeaves()
	for i := range c.system.Fields {
		f := &c.system.Fields[i]
		own := slices.DeleteFunc(slices.Clone(leaves), func(leaf diff.Expr) bool { return leaf.Name() != f.Name })
		_, hasOutput := c.problem.Output[f.Name]
		f.Floating = len(own) > 0 && !slices.Contains(own, diff.Field(f.Name)) && !hasOutput
		onlyInTime := func(leaf diff.Expr) bool { return orderAlong(leaf, "t") == len(leaf.Along()) }
		f.FloatingInTime = f.Floating && slices.ContainsFunc(c.system.Coordinates, Coordinate.IsTime) && !slices.ContainsFunc(own, onlyInTime)
		if !f.Floating || f.Gauge != "" || slices.Contains(short, f.Name) {
			continue
		}
		freedom, gauge := "a constant", "constant"
		if f.FloatingInTime {
			freedom, gauge = "a function of time", "time"
		}
		c.warnf(`%[1]s is fixed only up to %[2]s, since only its derivatives appear: declare that with %[1]s = %[3]q under [gauge], `+
			`or pin it under [conditions], as in %[4]q = "%[1]s = 0"`, f.Name, freedom, gauge, c.pin(gauge == "time"))
	}
}

// pin returns a place that is one point of the domain, at one time or at all.
func (c *compiler) pin(always bool) string {
	whole := c.system.Domain.Whole()
	points := whole.Corners()
	if points.Len() == 0 {
		points = whole.Sample(1, 0, geom.LowDiscrepancy)
	}
	var parts []string
	for axis, x := range c.system.Coordinates {
		if x.Space || x.IsTime() && !always {
			parts = append(parts, fmt.Sprintf("%s = %.15g", x.Name, points.Coordinates[axis][0]))
		}
	}
	return strings.Join(parts, ", ")
}

func (c *compiler) warnOfUnusedNames() {
	fitted := map[string]bool{}
	for _, leaf := range c.trainedLeaves() {
		fitted[leaf.Name()] = true
	}
	for _, name := range slices.Concat(c.scope.Fields, c.scope.Variables) {
		if !fitted[name] {
			c.warnf("%s is unused: it is in no equation, condition or data, so nothing determines it", name)
		}
	}
	for _, name := range sortedKeys(c.problem.Constants) {
		if !c.scope.Used(name) && !c.early.Used(name) {
			c.warnf("the constant %s is unused", name)
		}
	}
	for _, name := range sortedKeys(c.problem.Shapes) {
		if !c.shapes.used[name] {
			c.warnf("the shape %s is unused: neither domain.shape nor a place names it", name)
		}
	}
	for _, name := range sortedKeys(c.lists) {
		if !slices.Contains(c.usedLists, name) {
			c.warnf("the points %s are unused: no place names them", name)
		}
	}
}

func (c *compiler) describe(point []float64) string {
	parts := make([]string, len(point))
	for i, name := range c.coordinateNames() {
		parts[i] = fmt.Sprintf("%s = %.4g", name, point[i])
	}
	return strings.Join(parts, ", ")
}

// warnOfGaps looks for a part of the domain that has no equation.
func (c *compiler) warnOfGaps() {
	const trials = 1024
	whole := c.system.Domain.Whole()
	if len(c.system.Equations) == 0 {
		c.warnf("there is no equation, so the fields are only fitted to the data and conditions")
		return
	}
	if slices.ContainsFunc(c.system.Equations, func(term Term) bool { return term.Region.Listed() }) {
		return // What lies between the user's own points is for the user to judge.
	}
	points := whole.Sample(trials, 0, geom.LowDiscrepancy)
	var bare [][]float64
	for i := range trials {
		point := points.At(i)
		if !slices.ContainsFunc(c.system.Equations, func(term Term) bool {
			return term.Region.Dimension() == whole.Dimension() && term.Region.Contains(point)
		}) {
			bare = append(bare, point)
		}
	}
	if len(bare) > 0 {
		c.warnf("about %.3g %% of the domain has no equation, for instance at %s", 100*float64(len(bare))/trials, c.describe(bare[0]))
	}
}

// A linearCondition says that the sum of slopes[i]×leaves[i] and offset is zero.
type linearCondition struct {
	Relation
	region *geom.Region
	leaves []diff.Expr
	slopes []diff.Expr
	// residual is the offset when all the leaves are zero.
	residual diff.Expr
	points   geom.Points
	scale    float64 // the largest offset on the place, for unit slopes
}

// at returns the slopes of the leaves listed and the offset, scaled so that the slopes have length 1.
func (l *linearCondition) at(names []string, leaves []diff.Expr, points geom.Points, i int) (slopes []float64, offset float64) {
	value := func(leaf diff.Expr) float64 {
		switch axis := slices.Index(names, leaf.Name()); {
		case leaf.Kind() == diff.KindCoordinate:
			return points.Coordinates[axis][i]
		case leaf.Kind() != diff.KindNormal:
			return 0
		case points.Normals == nil:
			return math.NaN()
		default:
			return points.Normals[axis][i]
		}
	}
	slopes = make([]float64, len(leaves))
	for j, leaf := range leaves {
		if own := slices.Index(l.leaves, leaf); own >= 0 {
			slopes[j] = diff.Eval(l.slopes[own], value)
		}
	}
	length := floats.Norm(slopes, 2)
	floats.Scale(1/length, slopes)
	return slopes, diff.Eval(l.residual, value) / length
}

func (c *compiler) linearConditions() []*linearCondition {
	const trials, most = 64, 64
	var all []*linearCondition
	for _, term := range c.system.Conditions {
		for _, relation := range term.Relations {
			l := &linearCondition{Relation: relation, region: term.Region, residual: diff.Sub(relation.Left, relation.Right)}
			l.leaves = diff.Find(diff.KindField, l.residual)
			for _, leaf := range l.leaves {
				l.slopes = append(l.slopes, diff.Partial(l.residual, leaf))
			}
			if len(all) == most || term.Quadrature != nil || l.residual.Has(diff.KindVariable) || len(diff.Find(diff.KindField, l.slopes...)) > 0 {
				continue
			}
			l.points = term.Region.Sample(trials, 0, geom.LowDiscrepancy)
			for i := range l.points.Len() {
				_, offset := l.at(c.coordinateNames(), l.leaves, l.points, i)
				l.scale = max(l.scale, math.Abs(offset))
			}
			all = append(all, l)
		}
	}
	return all
}

// warnOfContradictions compares linear conditions where their places overlap or meet.
func (c *compiler) warnOfContradictions() {
	// A small jump at a corner is common, as where a bell curve is cut off, and does little harm.
	const onOverlap, atCorner = 1e-6, 1e-2
	conditions := c.linearConditions()
	for i, a := range conditions {
		for _, b := range conditions[:i] {
			point := c.disagreement(a, b, a.points, onOverlap)
			if point == nil {
				point = c.disagreement(b, a, b.points, onOverlap)
			}
			if point != nil {
				c.warnf("the conditions %s (%s) and %s (%s) contradict each other where their places overlap, as at %s",
					b.Name, b.Text, a.Name, a.Text, c.describe(point))
				continue
			}
			if diff.Order(a.residual, b.residual) > 0 {
				continue
			}
			if point = c.disagreement(a, b, a.region.Corners(), atCorner); point != nil {
				c.warnf("the conditions %s (%s) and %s (%s) contradict each other where their places meet, at %s; "+
					"no smooth field satisfies both, so expect an error near there", b.Name, b.Text, a.Name, a.Text, c.describe(point))
			}
		}
	}
}

// disagreement returns one of the points of a's place where b also holds and asks for another value, or nil.
func (c *compiler) disagreement(a, b *linearCondition, points geom.Points, tolerance float64) []float64 {
	names, leaves := c.coordinateNames(), diff.Find(diff.KindField, a.residual, b.residual)
	if len(leaves) == len(a.leaves)+len(b.leaves) {
		return nil
	}
	for i := range points.Len() {
		if !b.region.Contains(points.At(i)) {
			continue
		}
		slopesA, offsetA := a.at(names, leaves, points, i)
		slopesB, offsetB := b.at(names, leaves, points, i)
		// Differences below 1e-12 are rounding, as in sin(pi).
		if cos := floats.Dot(slopesA, slopesB); math.Abs(cos) > 1-1e-12 &&
			math.Abs(offsetA-cos*offsetB) > max(tolerance*max(a.scale, b.scale), 1e-12) {
			return points.At(i)
		}
	}
	return nil
}
