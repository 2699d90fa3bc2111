package report

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Sizes, in points.
const (
	columnWidth  vg.Length = 290 // of one of the page's columns
	curveHeight  vg.Length = 150
	tallest      vg.Length = 210
	labelMargin  vg.Length = 22 // beside the widest tick label of a vertical axis or a colour bar
	rightMargin  vg.Length = 12 // of a panel's data, as are the next two
	topMargin    vg.Length = 18
	bottomMargin vg.Length = 30
	barWidth     vg.Length = 9
)

// A chart is a row or a table of panels that share a colour bar or a legend.
type chart struct {
	panels []panel
	// signed centres the colours on zero.
	signed bool
	// colours fixes the range of the colour bar. By default it is that of the values.
	colours *interval
	// columns is the least number of the page's columns to take.
	columns int
}

// A panel is a pair of axes with a map or with series.
type panel struct {
	title  string
	x, y   axis
	aspect float64 // height over width, or 0 for any
	grid   *grid
	series []series
}

// A series is a line, broken where a value cannot be drawn, or a set of dots.
type series struct {
	name         string // in the legend, which lists each name once
	x, y         []float64
	colour       color.Color
	dots, dashed bool
}

// fitY gives the panels one vertical range that holds all their series.
func (c *chart) fitY() {
	span := nothing
	for _, p := range c.panels {
		for _, s := range p.series {
			span = span.including(s.y...)
		}
	}
	for i := range c.panels {
		c.panels[i].y.interval = span.opened().padded(0.04)
	}
}

func (c *chart) span() int { return min(max(len(c.panels), c.columns, 1), pageColumns) }

func (c *chart) scale() colourScale {
	if c.colours != nil {
		return colourScale{*c.colours, sequential()}
	}
	span := nothing
	for _, p := range c.panels {
		span = span.including(p.grid.values...)
	}
	if c.signed {
		return colourScale{span.including(-span.min, -span.max).opened(), diverging()}
	}
	return colourScale{span.opened(), sequential()}
}

func (c *chart) legend() (legend plot.Legend, width vg.Length) {
	legend = plot.NewLegend()
	legend.Top, legend.Left, legend.ThumbnailWidth, legend.Padding = true, true, 12, 3
	setFont(&legend.TextStyle, 8)
	listed := map[string]bool{"": true}
	for _, p := range c.panels {
		for _, s := range p.series {
			if !listed[s.name] {
				listed[s.name] = true
				legend.Add(printable(s.name), &plotter.Line{LineStyle: s.lineStyle()})
				width = max(width, legend.TextStyle.Width(printable(s.name))+20)
			}
		}
	}
	return legend, width
}

// svg draws the panels in rows, with the colour bar or the legend on their right.
func (c *chart) svg() string {
	legend, keyWidth := c.legend()
	var scale colourScale
	mapped := c.panels[0].grid != nil
	if mapped {
		scale = c.scale()
		keyWidth = marginFor(linearTicks(scale.interval))
	}
	var leftMargin vg.Length
	for i := range c.panels {
		p := &c.panels[i]
		p.x, p.y = p.x.ticked(), p.y.ticked()
		leftMargin = max(leftMargin, marginFor(p.y.ticks))
	}
	across := min(len(c.panels), 3)
	if len(c.panels)%4 == 0 {
		across = 4
	}
	width := vg.Length(c.span()) * columnWidth
	room := max((width-keyWidth)/vg.Length(across)-leftMargin-rightMargin, 60)
	var cell vg.Point
	for _, p := range c.panels {
		size := p.size(room)
		cell = vg.Point{X: max(cell.X, size.X), Y: max(cell.Y, size.Y)}
	}
	pitch := cell.Add(vg.Point{X: leftMargin + rightMargin, Y: topMargin + bottomMargin})
	height, keyLeft := pitch.Y*vg.Length((len(c.panels)+across-1)/across), pitch.X*vg.Length(across)
	out := &canvas{Canvas: vgsvg.New(max(width, keyLeft+keyWidth), height)}
	for i, p := range c.panels {
		size := p.size(room)
		corner := vg.Point{X: pitch.X*vg.Length(i%across) + leftMargin, Y: height - pitch.Y*vg.Length(i/across) - topMargin - size.Y}
		p.draw(out, vg.Rectangle{Min: corner, Max: corner.Add(size)}, scale)
	}
	key := vg.Rectangle{Min: vg.Point{X: keyLeft, Y: height - topMargin - cell.Y}, Max: vg.Point{X: keyLeft + barWidth, Y: height - topMargin}}
	if mapped {
		drawColourBar(out, key, scale)
	} else {
		legend.Draw(draw.Canvas{Canvas: out, Rectangle: key})
	}
	return out.element()
}

// marginFor returns the room that ticks need. It is the same for all short labels, so that figures line up.
func marginFor(ticks []plot.Tick) vg.Length {
	widest, style := vg.Length(28), tickStyle()
	for _, tick := range ticks {
		widest = max(widest, style.Width(tick.Label))
	}
	return widest + labelMargin
}

func tickStyle() draw.TextStyle {
	style := draw.TextStyle{Handler: plot.DefaultTextHandler, YAlign: draw.YCenter}
	setFont(&style, 8)
	return style
}

// size returns that of the panel's data, given the greatest width.
func (p *panel) size(room vg.Length) vg.Point {
	if p.aspect == 0 {
		return vg.Point{X: room, Y: curveHeight}
	}
	width := min(room, tallest/vg.Length(p.aspect))
	return vg.Point{X: width, Y: width * vg.Length(p.aspect)}
}

// draw puts the panel's data in the rectangle, and its axes and title around that.
func (p *panel) draw(out *canvas, at vg.Rectangle, scale colourScale) {
	lines := plotter.NewGrid()
	lines.Vertical.Color, lines.Horizontal.Color = rule, rule
	layers := []plot.Plotter{lines}
	if p.grid != nil {
		layers[0] = pictureLayer{out, scale.paint(p.grid)}
	}
	for _, s := range p.series {
		layers = append(layers, s)
	}
	p.drawLayers(out, at, layers...)
}

func (p *panel) drawLayers(out vg.Canvas, at vg.Rectangle, layers ...plot.Plotter) {
	frame := plot.New()
	frame.BackgroundColor = nil
	p.x.applyTo(&frame.X)
	p.y.applyTo(&frame.Y)
	frame.Add(layers...)
	// gonum/plot fits the data into what the axes leave, so give it as much more as they take.
	outer := draw.Canvas{Canvas: out, Rectangle: at}
	outer = draw.Crop(outer, -marginFor(p.y.ticks), rightMargin, -bottomMargin, 0)
	inner := frame.DataCanvas(outer)
	frame.Draw(draw.Crop(outer, at.Min.X-inner.Min.X, at.Max.X-inner.Max.X, at.Min.Y-inner.Min.Y, at.Max.Y-inner.Max.Y))

	style := frame.Title.TextStyle
	setFont(&style, 9)
	style.YAlign = draw.YBottom
	outer.FillText(style, vg.Point{X: (at.Min.X + at.Max.X) / 2, Y: at.Max.Y + 5}, printable(p.title))
}

// drawColourBar labels the bar on its right, where gonum/plot has no axis.
func drawColourBar(out *canvas, at vg.Rectangle, scale colourScale) {
	ramp := &grid{columns: 1, rows: shades}
	for i := range shades {
		ramp.values = append(ramp.values, scale.at((float64(i)+0.5)/shades))
	}
	out.drawPicture(at, scale.paint(ramp))
	bar := draw.Canvas{Canvas: out, Rectangle: at}
	style := tickStyle()
	for _, tick := range linearTicks(scale.interval) {
		y := bar.Y((tick.Value - scale.min) / scale.length())
		bar.StrokeLine2(draw.LineStyle{Color: ink, Width: 0.5}, at.Max.X, y, at.Max.X+2, y)
		bar.FillText(style, vg.Point{X: at.Max.X + 4, Y: y + 1}, tick.Label)
	}
}

// A pictureLayer fills a plot's data area.
type pictureLayer struct {
	out *canvas
	picture
}

// Plot implements plot.Plotter.
func (l pictureLayer) Plot(c draw.Canvas, _ *plot.Plot) { l.out.drawPicture(c.Rectangle, l.picture) }

func (s series) lineStyle() draw.LineStyle {
	style := draw.LineStyle{Color: s.colour, Width: 1.2}
	if s.dashed {
		style.Dashes = []vg.Length{4, 3}
	}
	return style
}

// Plot implements plot.Plotter. Unlike gonum's own lines, it takes gaps, and shows a lone point as a dot.
func (s series) Plot(c draw.Canvas, p *plot.Plot) {
	const radius = 1.4
	toX, toY := p.Transforms(&c)
	shown := func(i int) bool { return i >= 0 && i < len(s.x) && drawable(s.x[i]) && drawable(s.y[i]) }
	var line, dots vg.Path
	for i := range s.x {
		switch at := (vg.Point{X: toX(s.x[i]), Y: toY(s.y[i])}); {
		case !shown(i):
		case s.dots || !shown(i-1) && !shown(i+1):
			dots.Move(at.Add(vg.Point{X: radius}))
			dots.Arc(at, radius, 0, 2*math.Pi)
		case shown(i - 1):
			line.Line(at)
		default:
			line.Move(at)
		}
	}
	if line != nil {
		c.SetLineStyle(s.lineStyle())
		c.Stroke(line)
	}
	if dots != nil {
		c.SetColor(s.colour)
		c.Fill(dots)
	}
}
