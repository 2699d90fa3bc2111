package report

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

const (
	mostPlaces, mostSets = 24, 6
	mostRowsSketched     = 1500
	tintOpacity          = 56
)

var (
	placeColours = append(distinct[:6:6], rgb(0x6f42c1), rgb(0x8c510a), rgb(0x999933), rgb(0xdd2255), rgb(0x004d40), rgb(0x332288))
	setColours   = [mostSets]color.Color{rgb(0x000000), rgb(0x882255), rgb(0x117733), rgb(0x666666), rgb(0x332288), rgb(0x8c510a)}
)

// A subject is what a sketch shows: a place, or else the rows of a data set.
type subject struct {
	name   string
	colour color.Color
	region *geom.Region
	volume bool // the region has all the domain's dimensions
	rows   [][]float64
}

// subjectsOf lists the domain, each other place once, and then the data sets.
func subjectsOf(system *problem.System) []subject {
	whole := system.Domain.Whole()
	all := []subject{{name: "domain", colour: rgb(0x8c959f), region: whole, volume: true}}
	for _, term := range slices.Concat(system.Conditions, system.Equations) {
		if len(all) <= mostPlaces && !slices.ContainsFunc(all, func(s subject) bool { return s.name == term.Place }) {
			all = append(all, subject{
				name: term.Place, colour: placeColours[(len(all)-1)%len(placeColours)],
				region: term.Region, volume: term.Region.Dimension() == whole.Dimension(),
			})
		}
	}
	for i, set := range system.Data[:min(len(system.Data), mostSets)] {
		s, points := subject{name: set.Name + " (points)", colour: setColours[i]}, geom.Points{Coordinates: set.Points}
		rows := make([]int, points.Len())
		for row := range rows {
			rows[row] = row
		}
		for _, row := range thinned(rows, mostRowsSketched) {
			s.rows = append(s.rows, points.At(row))
		}
		all = append(all, s)
	}
	return all
}

// Thumbnail implements plot.Thumbnailer.
func (s subject) Thumbnail(c *draw.Canvas) {
	switch middle := c.Center(); {
	case s.volume:
		c.SetColor(faded(s.colour, tintOpacity))
		c.Fill(c.Path())
	case s.region == nil:
		drawCrosses(c, s.colour, middle)
	case s.region.Dimension() == 0:
		drawDots(c, s.colour, pointRadius, middle)
	default:
		c.StrokeLine2(draw.LineStyle{Color: s.colour, Width: 2 * lineRadius}, c.Min.X, middle.Y, c.Max.X, middle.Y)
	}
}

func drawDots(c *draw.Canvas, colour color.Color, radius vg.Length, at ...vg.Point) {
	var path vg.Path
	for _, centre := range at {
		path.Move(centre.Add(vg.Point{X: radius}))
		path.Arc(centre, radius, 0, 2*math.Pi)
		path.Close()
	}
	if path != nil {
		c.SetColor(colour)
		c.Fill(path)
	}
}

func drawCrosses(c *draw.Canvas, colour color.Color, at ...vg.Point) {
	const arm = 1.6
	var path vg.Path
	for _, centre := range at {
		for _, reach := range []vg.Point{{X: arm, Y: arm}, {X: arm, Y: -arm}} {
			path.Move(centre.Sub(reach))
			path.Line(centre.Add(reach))
		}
	}
	c.SetLineStyle(draw.LineStyle{Color: colour, Width: 0.5})
	c.Stroke(path)
}
