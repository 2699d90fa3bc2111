package report

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

// sketchSignature is near the start of every sketch.
const sketchSignature = "Domain drawn by jetpinn check"

// SignatureBytes is how much of a file's start IsSketch needs.
const SignatureBytes = 1024

// IsSketch reports whether a file that starts so came from SketchSVG or SketchPNG.
func IsSketch(start []byte) bool { return bytes.Contains(start, []byte(sketchSignature)) }

// SketchSVG draws a problem's domain, with its places, their normals and the points of its data.
func SketchSVG(system *problem.System) []byte {
	s := newSketch(system)
	out := &canvas{Canvas: vgsvg.New(s.size.X, s.size.Y)}
	s.draw(out)
	return []byte(strings.Replace(out.element(), ">", "><desc>"+sketchSignature+"</desc>\n", 1))
}

// SketchPNG is SketchSVG in pixels.
func SketchPNG(system *problem.System) []byte {
	s := newSketch(system)
	out := vgimg.NewWith(vgimg.UseWH(s.size.X, s.size.Y), vgimg.UseDPI(144))
	s.draw(out)
	var file bytes.Buffer
	must(encoder.Encode(&file, out.Image()))
	// A chunk is its length, type, content and checksum. The first may follow the signature and IHDR.
	const headerBytes, kind, content = 33, "tEXt", "Comment\x00" + sketchSignature
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), kind+content...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE([]byte(kind+content)))
	return slices.Insert(file.Bytes(), headerBytes, chunk...)
}

// A sketch is some projections of a domain, two to a row, with one legend.
type sketch struct {
	projections []*projection
	frames      []vg.Rectangle // of each projection's data
	legend      plot.Legend
	key         vg.Rectangle
	size        vg.Point
}

func newSketch(system *problem.System) *sketch {
	const lineHeight, across = 15, 2
	s, subjects, pairs := &sketch{legend: plot.NewLegend()}, subjectsOf(system), axisPairs(system)
	room := vg.Point{X: 520, Y: 380}
	if len(pairs) > 1 {
		room = vg.Point{X: 300, Y: 300}
	}
	// Heights are measured down from the top, until the whole is known.
	corner := vg.Point{Y: -topMargin}
	for i, pair := range pairs {
		if i > 0 && i%across == 0 {
			corner = vg.Point{Y: -s.size.Y - topMargin}
		}
		p := newProjection(system, subjects, pair[0], pair[1], room)
		corner.X += marginFor(p.y.ticks)
		frame := vg.Rectangle{Min: corner.Sub(vg.Point{Y: p.size.Y}), Max: corner.Add(vg.Point{X: p.size.X})}
		corner.X = frame.Max.X + rightMargin
		s.projections, s.frames = append(s.projections, p), append(s.frames, frame)
		s.size = vg.Point{X: max(s.size.X, corner.X), Y: max(s.size.Y, bottomMargin+4-frame.Min.Y)}
	}
	s.legend.Top, s.legend.Left, s.legend.ThumbnailWidth, s.legend.Padding = true, true, 16, 4
	setFont(&s.legend.TextStyle, 9)
	s.key.Min.X = s.size.X
	for _, subject := range subjects {
		s.legend.Add(printable(subject.name), subject)
		s.size.X = max(s.size.X, s.key.Min.X+s.legend.TextStyle.Width(printable(subject.name))+32)
	}
	s.size.Y = max(s.size.Y, topMargin+lineHeight*vg.Length(len(subjects)+1))
	s.key.Max = s.size.Sub(vg.Point{Y: topMargin})
	for i, frame := range s.frames {
		s.frames[i] = frame.Add(vg.Point{Y: s.size.Y})
	}
	return s
}

func (s *sketch) draw(out vg.Canvas) {
	for i, p := range s.projections {
		p.drawLayers(out, s.frames[i], p)
	}
	s.legend.Draw(draw.Canvas{Canvas: out, Rectangle: s.key})
}

// axisPairs chooses the views: the planes of the first three space axes, then time and an input against the first axis.
func axisPairs(system *problem.System) (pairs [][2]int) {
	const mostOthers = 2
	axes, space := make([]int, len(system.Coordinates)), 0
	for i, c := range system.Coordinates {
		if axes[i] = i; c.Space {
			space++
		}
	}
	if len(axes) == 1 {
		return [][2]int{{0, noAxis}}
	}
	sortAxes(system, axes)
	shown := axes[:min(space, 3)]
	if !slices.ContainsFunc(shown, func(i int) bool { return !slices.Contains([]string{"x", "y", "z"}, system.Coordinates[i].Name) }) {
		slices.SortFunc(shown, func(a, b int) int { return strings.Compare(system.Coordinates[a].Name, system.Coordinates[b].Name) })
	}
	for i, a := range shown {
		for _, b := range shown[i+1:] {
			pairs = append(pairs, [2]int{a, b})
		}
	}
	others := axes[max(space, 1):]
	for _, other := range others[:min(len(others), mostOthers)] {
		pairs = append(pairs, [2]int{other, axes[0]})
	}
	return pairs
}

func faded(c color.Color, opacity uint8) color.Color {
	faint := color.NRGBAModel.Convert(c).(color.NRGBA)
	faint.A = opacity
	return faint
}
