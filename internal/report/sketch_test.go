package report

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

func compiled(t *testing.T, text string) *problem.System {
	t.Helper()
	p, err := problem.Parse("problem.toml", []byte("fields = ['u']\nequations = ['u = 0']\n"+text), nil)
	check(t, err)
	system, err := p.Compile(t.Context(), problem.Options{})
	check(t, err)
	return system
}

func TestSketchViews(t *testing.T) {
	for text, want := range map[string]string{
		"domain = { t = [0, 1] }":                                       "[t:]",
		"domain = { x = [0, 1e-6], t = [0, 1e6], periodic = ['x'] }":    "[t:x (periodic)]",
		"domain = { t = [0, 1], y = [0, 1], x = [0, 1e6] }":             "[x:y t:x]",
		"domain = { a = [0, 1], b = [0, 1], c = [0, 1], d = [0, 1] }":   "[a:b a:c b:c]",
		"domain = { t = [0, 1] }\ninputs = { n = [0, 1], m = [5, 10] }": "[n:t m:t]",
	} {
		system := compiled(t, text)
		var views []string
		for _, p := range newSketch(system).projections {
			views = append(views, p.x.label+":"+p.y.label)
		}
		if got := fmt.Sprint(views); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
		if !testing.Short() && !slices.Contains(parseSVG(t, string(SketchSVG(system))).texts, "domain") {
			t.Errorf("%s: there is no legend", text)
		}
	}
}

func TestSketchPutsThingsWhereTheyAre(t *testing.T) {
	system := compiled(t, `domain = { x = [0, 4], y = [0, 2], shape = "box - hole" }
shapes = { hole = "disk(1, 1, 0.5)" }
conditions = { hole = "u = 0", "x = 4, y < 1" = "u = 0" }
data = [{ name = "<b>", values = { x = [3], y = [1.5], u = [0] } }]`)
	s := newSketch(system)
	img, err := png.Decode(bytes.NewReader(SketchPNG(system)))
	check(t, err)
	at := func(x, y float64) color.Color {
		spot := pen{projection: s.projections[0], canvas: draw.Canvas{Rectangle: s.frames[0]}}.locate([]float64{x, y})
		return color.NRGBAModel.Convert(img.At(int(2*spot.X), int(2*(s.size.Y-spot.Y))))
	}
	white := rgb(0xffffff)
	if at(1, 1) != white || at(2, 1) == white || at(1.5, 1) != placeColours[0] || at(4, 0.5) != placeColours[1] || at(4, 1.5) == placeColours[1] {
		t.Error("the hole, the domain or a place is drawn elsewhere")
	}
	if red, _, _, _ := at(3, 1.5).RGBA(); red > 0x8000 {
		t.Error("the data's point is not drawn")
	}
	if texts := parseSVG(t, string(SketchSVG(system))).texts; !slices.Contains(texts, "<b> (points)") || !slices.Contains(texts, "x = 4, y < 1") {
		t.Errorf("the legend is in %q", texts)
	}
}

func TestACavityShowsItsRimWithInwardArrows(t *testing.T) {
	system := compiled(t, `domain = { x = [-2, 2], y = [-2, 2], z = [-2, 2], shape = "box - cavity" }
shapes = { cavity = "ball(0, 0, 0, 1)" }
conditions = { cavity = "u = 0" }`)
	s := newSketch(system)
	p := pen{projection: s.projections[1], canvas: draw.Canvas{Rectangle: s.frames[1]}}
	centre := p.locate([]float64{0, 0, 0})
	radius := p.locate([]float64{1, 0, 0}).X - centre.X
	arrows := arrowSpots(p.spots(system.Conditions[0].Region, 2000, false))
	if len(arrows) < 8 {
		t.Errorf("there are %d arrows", len(arrows))
	}
	for _, arrow := range arrows {
		if miss := arrow.at.Add(arrow.normal.Scale(radius)).Sub(centre); vg.Length(math.Sqrt(float64(miss.Dot(miss)))) > radius/100 {
			t.Errorf("the arrow %v misses the centre by %v", arrow, miss)
		}
	}
}
