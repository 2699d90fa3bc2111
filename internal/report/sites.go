package report

import (
	"cmp"
	"slices"
)

const (
	mostPanels = 12
	// mostApart is the number of sites up to which each has a panel of its own.
	mostApart = 4
	// fewestPerSite is the mean number of rows from which sites are worth a curve each.
	fewestPerSite = 4
)

// sites groups rows that differ along one axis only, such as a probe's time series or one time's profile.
type sites struct {
	along int
	// panels holds each panel's sites, and each site's rows in order along the axis.
	panels [][][]int
	// The coordinates in a panel's title, and those that tell its sites apart.
	titleAxes, legendAxes []int
}

// findSites returns nil if the rows do not fall on a few lines.
func (c *comparison) findSites() *sites {
	axes := c.varying()
	if len(axes) == 0 {
		return nil
	}
	levels := make([]int, len(c.system.Coordinates))
	for _, axis := range axes {
		levels[axis] = len(levelsOf(c.coordinate(axis)))
	}
	s := &sites{along: slices.MaxFunc(axes, func(a, b int) int { return cmp.Compare(levels[a], levels[b]) })}
	others := slices.DeleteFunc(indices(len(levels)), func(axis int) bool { return axis == s.along })
	if slices.ContainsFunc(others, func(axis int) bool { return levels[axis] > mostPanels }) {
		return nil
	}
	sortAxes(c.system, others)
	rows := indices(len(c.observed))
	slices.SortStableFunc(rows, c.orderBy([]int{s.along}))
	all := c.split(rows, others)
	if len(all) > 1 && len(rows) < fewestPerSite*len(all) {
		return nil
	}
	// Many sites share panels, and the first coordinate that varies tells them apart.
	s.titleAxes = others
	if first := slices.IndexFunc(others, func(axis int) bool { return levels[axis] > 1 }); len(all) > mostApart && levels[others[first]] <= len(distinct) {
		s.titleAxes, s.legendAxes = slices.Concat(others[:first], others[first+1:]), others[first:first+1]
	}
	for _, group := range c.split(rows, s.titleAxes) {
		s.panels = append(s.panels, c.split(group, s.legendAxes))
	}
	if len(s.panels) > mostPanels {
		return nil
	}
	return s
}

func (c *comparison) orderBy(axes []int) func(a, b int) int {
	return func(a, b int) int {
		for _, axis := range axes {
			if order := cmp.Compare(c.point(a)[axis], c.point(b)[axis]); order != 0 {
				return order
			}
		}
		return 0
	}
}

// split groups the rows that agree along the axes, keeping their order within each group.
func (c *comparison) split(rows, axes []int) (groups [][]int) {
	order := c.orderBy(axes)
	rows = slices.SortedStableFunc(slices.Values(rows), order)
	for i, row := range rows {
		if i == 0 || order(rows[i-1], row) != 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], row)
	}
	return groups
}

// siteCurves draws the prediction through each site's observations, and measures each site's misfit.
func (c *comparison) siteCurves(s *sites) (drawn chart, misfits []misfit) {
	position := c.coordinate(s.along)
	x := axis{label: c.system.Coordinates[s.along].Name, interval: nothing.including(position...).padded(0.02)}
	var legend []float64
	for _, axis := range s.legendAxes {
		legend = levelsOf(c.coordinate(axis))
		drawn.columns = 2
	}
	for _, group := range s.panels {
		p := panel{title: describe(c.system, c.point(group[0][0]), s.titleAxes), x: x}
		for _, rows := range group {
			point, shown := c.point(rows[0]), thinned(rows, mostDots/2)
			dots := series{x: pick(position, shown), y: pick(c.observed, shown), colour: distinct[0], dots: true}
			curve := series{name: describe(c.system, point, s.legendAxes), x: dots.x, y: pick(c.predicted, shown), colour: distinct[1]}
			for _, axis := range s.legendAxes {
				dots.colour = distinct[slices.Index(legend, point[axis])]
				curve.colour = dots.colour
			}
			// An aligned prediction is known at the rows only.
			if !c.aligned {
				curve.x = spaced(interval{position[rows[0]], position[rows[len(rows)-1]]}, curvePoints)
				curve.y = make([]float64, curvePoints)
				c.predictor.Predict(curve.y, appendLine(nil, point, s.along, curve.x))
			}
			p.series = append(p.series, dots, curve)
			name := describe(c.system, point, slices.Concat(s.titleAxes, s.legendAxes))
			misfits = append(misfits, c.misfit(cmp.Or(name, "all"), rows))
		}
		drawn.panels = append(drawn.panels, p)
	}
	drawn.fitY()
	return drawn, misfits
}
