package report

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// noAxis is the vertical axis of a domain with one coordinate, where each subject has a row instead.
const noAxis = -1

// Sizes, in points.
const (
	lineRadius   vg.Length = 1.3
	pointRadius  vg.Length = 4
	arrowLength  vg.Length = 15
	arrowSpacing vg.Length = 27
	sketchMargin vg.Length = 24 // between the domain and the axes, for arrows
	rowPitch     vg.Length = 22
)

// A projection shows subjects along two axes, looking through all the others.
// A place that is seen edge-on becomes a line of dense dots, and one that is seen face-on a stipple.
type projection struct {
	panel
	system     *problem.System
	subjects   []subject
	across, up int
	size       vg.Point
}

func newProjection(system *problem.System, subjects []subject, across, up int, room vg.Point) *projection {
	p := &projection{system: system, subjects: subjects, across: across, up: up}
	x, inner := system.Coordinates[across], room.Sub(vg.Point{X: 2 * sketchMargin, Y: 2 * sketchMargin})
	p.x = coordinateAxis(x)
	if up == noAxis {
		inner.Y = rowPitch * vg.Length(len(subjects)-1)
		p.y = axis{interval: interval{1 - float64(len(subjects)), 0}, ticks: []plot.Tick{}}
	} else {
		y := system.Coordinates[up]
		if p.y = coordinateAxis(y); x.Space && y.Space {
			aspect := vg.Length(min(max(p.y.length()/p.x.length(), 1.0/slimmest), slimmest))
			inner.X = min(inner.X, inner.Y/aspect)
			inner.Y = inner.X * aspect
		}
	}
	inner.Y = max(inner.Y, 1)
	p.x, p.y = p.x.ticked(), p.y.ticked()
	p.x.interval, p.y.interval = p.x.padded(float64(sketchMargin/inner.X)), p.y.padded(float64(sketchMargin/inner.Y))
	p.size = inner.Add(vg.Point{X: 2 * sketchMargin, Y: 2 * sketchMargin})
	return p
}

func coordinateAxis(c problem.Coordinate) axis {
	a := axis{label: c.Name, interval: interval{c.Min, c.Max}}
	if c.Periodic {
		a.label += " (periodic)"
	}
	return a
}

// A pen draws one subject of a projection.
type pen struct {
	*projection
	canvas draw.Canvas
	row    float64
}

// Plot implements plot.Plotter.
func (p *projection) Plot(c draw.Canvas, _ *plot.Plot) {
	each := func(wanted func(subject) bool, do func(pen, subject)) {
		for i, s := range p.subjects {
			if wanted(s) {
				do(pen{p, c, -float64(i)}, s)
			}
		}
	}
	isThin := func(s subject) bool { return s.region != nil && !s.volume }
	each(func(s subject) bool { return s.volume }, pen.tint)
	each(isThin, pen.stipple)
	if boundary := p.system.Domain.Boundary(); !boundary.Empty() && p.up != noAxis {
		pen{p, c, 0}.trace(boundary, p.subjects[0].colour, lineRadius/2)
	}
	each(func(s subject) bool { return s.region == nil }, pen.crosses)
	each(func(s subject) bool { return isThin(s) && s.region.Dimension() > 0 }, pen.outline)
	each(func(s subject) bool { return isThin(s) && s.region.Dimension() == 0 }, pen.outline)
}

func (p pen) locate(point []float64) vg.Point {
	y := p.row
	if p.up != noAxis {
		y = point[p.up]
	}
	return vg.Point{X: p.canvas.X((point[p.across] - p.x.min) / p.x.length()), Y: p.canvas.Y((y - p.y.min) / p.y.length())}
}

// tint fills the shadow of a volume, in strips. It looks for the volume at a few values of the axes that are not shown.
func (p pen) tint(s subject) {
	const cell vg.Length = 1.5
	depths := 1
	for i, c := range p.system.Coordinates {
		if i != p.across && i != p.up && (c.Space || s.region != p.system.Domain.Whole()) {
			depths = 24
		}
	}
	var probes [][]float64
	for points, i := s.region.Sample(depths, 1, geom.LowDiscrepancy), 0; i < depths; i++ {
		probes = append(probes, points.At(i))
	}
	columns, rows := int(p.size.X/cell), int(p.size.Y/cell)
	if p.up == noAxis {
		rows = 1
	}
	var path vg.Path
	for row := range rows {
		bottom, top := p.canvas.Y(float64(row)/float64(rows)), p.canvas.Y(float64(row+1)/float64(rows))
		if p.up == noAxis {
			middle := p.locate(probes[0]).Y
			bottom, top = middle-rowPitch/4, middle+rowPitch/4
		}
		covered := func(column int) bool {
			return slices.ContainsFunc(probes, func(probe []float64) bool {
				if probe[p.across] = p.x.at((float64(column) + 0.5) / float64(columns)); p.up != noAxis {
					probe[p.up] = p.y.at((float64(row) + 0.5) / float64(rows))
				}
				return s.region.Contains(probe)
			})
		}
		for column := 0; column < columns; column++ {
			start := column
			for column < columns && covered(column) {
				column++
			}
			if column > start {
				left, right := p.canvas.X(float64(start)/float64(columns)), p.canvas.X(float64(column)/float64(columns))
				path = append(path, vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top}}.Path()...)
			}
		}
	}
	if path != nil {
		p.canvas.SetColor(faded(s.colour, tintOpacity))
		p.canvas.Fill(path)
	}
}

// A spot is a point of a place, as it is seen.
type spot struct {
	at     vg.Point
	normal vg.Point // of length 1, or 0 if there is none in the plane
}

// spots returns the points of a sample at which a region is seen face-on, or else those at which it is seen edge-on.
func (p pen) spots(region *geom.Region, count int, faceOn bool) (spots []spot) {
	points, axes := region.Sample(count, 1, geom.LowDiscrepancy), p.system.Domain.Axes()
	extends := func(point []float64, axis int) bool {
		return slices.ContainsFunc([]float64{1e-4, -1e-4}, func(step float64) bool {
			moved := slices.Clone(point)
			moved[axis] += step * (axes[axis].Max - axes[axis].Min)
			return region.Contains(moved)
		})
	}
	for i := range points.Len() {
		point := points.At(i)
		s, tilted := spot{at: p.locate(point)}, false
		if points.Normals != nil {
			nx, ny := points.Normals[p.across][i], 0.0
			if p.up != noAxis {
				ny = points.Normals[p.up][i]
			}
			// Where the axes have different scales, this keeps an arrow square to the outline as drawn.
			x, y := nx*p.x.length()/float64(p.size.X), ny*p.y.length()/float64(p.size.Y)
			if tilted = math.Hypot(nx, ny) < 0.995; !tilted {
				s.normal = vg.Point{X: vg.Length(x / math.Hypot(x, y)), Y: vg.Length(y / math.Hypot(x, y))}
			}
		}
		covers := region.Dimension() > 1 && p.up != noAxis && (extends(point, p.across) && extends(point, p.up) || tilted && curves(points, i))
		if covers == faceOn {
			spots = append(spots, s)
		}
	}
	return spots
}

// curves reports whether a point's normal is along no axis, as on a sphere, which a step along an axis leaves.
func curves(points geom.Points, i int) bool {
	return !slices.ContainsFunc(points.Normals, func(normal []float64) bool { return math.Abs(normal[i]) == 1 })
}

func (p pen) stipple(s subject) {
	var at []vg.Point
	for _, spot := range p.spots(s.region, 250, true) {
		at = append(at, spot.at)
	}
	drawDots(&p.canvas, faded(s.colour, 170), 1, at...)
}

// trace draws a region where it is seen edge-on, and returns the spots drawn.
func (p pen) trace(region *geom.Region, colour color.Color, radius vg.Length) (drawn []spot) {
	count := 4000
	if len(p.system.Coordinates) > 2 { // Most points are then hidden behind others, or seen face-on.
		count = 30000
	}
	var at []vg.Point
	taken := map[[2]int]bool{}
	for _, s := range p.spots(region, count, false) {
		if cell := [2]int{int(s.at.X), int(s.at.Y)}; !taken[cell] {
			taken[cell], at, drawn = true, append(at, s.at), append(drawn, s)
		}
	}
	if slices.ContainsFunc(drawn, func(s spot) bool { return s.at != drawn[0].at }) || radius < lineRadius {
		drawDots(&p.canvas, colour, radius, at...)
	} else { // A line that is seen end-on is a point too.
		drawDots(&p.canvas, colour, pointRadius, at...)
	}
	return drawn
}

func (p pen) outline(s subject) {
	radius := lineRadius
	if s.region.Dimension() == 0 {
		radius = pointRadius
	}
	var path vg.Path
	arrows := arrowSpots(p.trace(s.region, s.colour, radius))
	for _, arrow := range arrows {
		length := clearance(arrow, arrows)
		tip, head := arrow.at.Add(arrow.normal.Scale(length)), arrow.normal.Scale(min(4, length/2.5))
		neck, side := tip.Sub(head), vg.Point{X: -head.Y, Y: head.X}.Scale(0.55)
		path.Move(arrow.at)
		path.Line(tip)
		path.Move(neck.Add(side))
		path.Line(tip)
		path.Line(neck.Sub(side))
	}
	if path != nil {
		p.canvas.SetLineStyle(draw.LineStyle{Color: s.colour, Width: 0.9})
		p.canvas.Stroke(path)
	}
}

// clearance is the length of an arrow, which stops short of those that face it across a small hole.
func clearance(arrow spot, others []spot) vg.Length {
	length := arrowLength
	for _, other := range others {
		gap := other.at.Sub(arrow.at)
		if ahead := gap.Dot(arrow.normal); arrow.normal.Dot(other.normal) < -0.5 && ahead*ahead > gap.Dot(gap)/2 && ahead > 0 {
			length = min(length, max(ahead/3, arrowLength/3))
		}
	}
	return length
}

// arrowSpots picks spots that have normals, far enough apart for arrows, or else facing well apart, as round a small hole.
func arrowSpots(spots []spot) (picked []spot) {
	for _, s := range spots {
		crowds := func(other spot) bool {
			gap := s.at.Sub(other.at)
			return gap.Dot(gap) < arrowSpacing*arrowSpacing && s.normal.Dot(other.normal) > 0.6
		}
		if s.normal != (vg.Point{}) && !slices.ContainsFunc(picked, crowds) {
			picked = append(picked, s)
		}
	}
	return picked
}

func (p pen) crosses(s subject) {
	var at []vg.Point
	for _, row := range s.rows {
		at = append(at, p.locate(row))
	}
	drawCrosses(&p.canvas, s.colour, at...)
}
