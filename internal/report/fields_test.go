package report

import (
	"fmt"
	"math"
	"testing"
)

const holed = `
fields = ["u"]
equations = ["u_t + u_y = 1"]
output = { u = "t + x + 3*y + u" }
gauge = { u = "time" }
exact = { u = "x + 3*y + t^2" }
shapes = { hole = "disk(1, 0.75, 0.2)" }
[domain]
t = [0, 4]
x = [0, 2]
y = [0, 1]
shape = "box - hole"
`

func TestUnsteadyMapsAreMaskedAndErrorsAligned(t *testing.T) {
	r := solved(t, holed, "")
	masked := func(value func(x, y float64) float64) func(x, y float64) float64 {
		return func(x, y float64) float64 {
			if math.Hypot(x-1, y-0.75) < 0.2 {
				return math.NaN()
			}
			return value(x, y)
		}
	}
	field, difference := figuresOf(t, fieldSection(r), 1)[0], figuresOf(t, errorSection(r), 1)[0]
	residual := figuresOf(t, residualSection(r), 1)[0]
	for i, time := range []float64{0, 2, 4} {
		title := fmt.Sprint("t = ", time)
		checkMap(t, field.chart.panels[i], title, masked(func(x, y float64) float64 { return time + x + 3*y }))
		checkMap(t, difference.chart.panels[i], title, masked(func(_, _ float64) float64 { return 0 }))
		checkMap(t, residual.chart.panels[i], title, masked(func(_, _ float64) float64 { return 3 }))
	}
	if difference.Caption != alignedNote {
		t.Errorf("the error's caption is %q", difference.Caption)
	}
	if scale := residual.chart.scale(); !near(scale.min, -3) || !near(scale.max, 3) {
		t.Errorf("residual colours span %v, want ±3", scale.interval)
	}
}

func TestPicturesAreUprightAndInProportion(t *testing.T) {
	_, drawings := written(t, solved(t, holed, ""), 2)
	pictures := drawings["field-u.svg"].pictures
	if len(pictures) != 4 {
		t.Fatalf("%d pictures, want three times and a colour bar", len(pictures))
	}
	first, last := pictures[0], pictures[2]
	if math.Abs(first.width/first.height-2) > 0.01 {
		t.Errorf("a domain of 2 by 1 is drawn %g by %g", first.width, first.height)
	}
	size := first.Bounds().Max
	_, _, _, inHole := first.At(size.X/2, size.Y/4).RGBA()
	_, _, _, belowHole := first.At(size.X/2, 3*size.Y/4).RGBA()
	if inHole != 0 || belowHole == 0 {
		t.Errorf("opacity is %d in the hole and %d below it", inHole, belowHole)
	}
	if first.ColorIndexAt(0, size.Y-1) != 1 || last.ColorIndexAt(size.X-1, 0) != shades || first.ColorIndexAt(size.X-1, 0) == shades {
		t.Error("the times do not share one scale from the least value to the greatest")
	}
}

func TestFieldsAreShownWhereTheyHaveEquations(t *testing.T) {
	r := solved(t, `
fields = ["a", "b"]
output = { a = "t*x + a", b = "t - x + b" }
domain = { t = [0, 4], x = [0, 3] }
[equations]
"x < 1" = "a_t = 0"
"x > 1, x < 2 | x > 2.5" = "b_t = 0"
"x = 1" = "a = b"
`, "")
	fields := figuresOf(t, fieldSection(r), 4)
	a, profiles, b := fields[0].chart.panels[0], fields[1].chart.panels[0], fields[2].chart.panels[0]
	// Regions are exact to six digits.
	if a.y.min != 0 || math.Abs(a.y.max-1) > 1e-4 || math.Abs(b.y.min-1) > 1e-4 || b.y.max != 3 {
		t.Errorf("a is shown on %v and b on %v", a.y.interval, b.y.interval)
	}
	checkMap(t, a, "", func(t, x float64) float64 { return t * x })
	checkMap(t, b, "", func(t, x float64) float64 {
		if x > 2 && x < 2.5 {
			return math.NaN()
		}
		return t - x
	})
	checkSeries(t, profiles.series[3], "t = 3", func(x float64) float64 { return 3 * x })
	junction := figuresOf(t, residualSection(r), 3)[2].chart.panels[0]
	checkSeries(t, junction.series[0], "", func(float64) float64 { return 1 })
}

func TestFamilyIsShownBetweenItsEquations(t *testing.T) {
	r := solved(t, `
fields = ["u"]
output = { u = "n*t*x + u" }
domain = { t = [0, 1], x = [0, 1] }
inputs = { n = [1, 5] }
equations = { "n = 1 | n = 4" = "u_t = 0" }
`, "")
	field := figuresOf(t, fieldSection(r), 2)[0]
	checkMap(t, field.chart.panels[1], "n = 3", func(t, x float64) float64 { return 3 * t * x })
	residual := figuresOf(t, residualSection(r), 1)[0]
	if len(residual.chart.panels) != 2 {
		t.Fatalf("the residual has %d panels, want one for each slice", len(residual.chart.panels))
	}
	checkMap(t, residual.chart.panels[1], "n = 4", func(_, x float64) float64 { return 4 * x })
}

func TestOrdinaryEquationIsCurves(t *testing.T) {
	r := solved(t, `
fields = ["u"]
equations = ["u_t = -k*u"]
output = { u = "exp(-k*t) + u" }
domain = { t = [0, 2] }
inputs = { k = [0, 4] }
`, "")
	curves := figuresOf(t, fieldSection(r), 1)[0].chart.panels[0].series
	checkSeries(t, curves[3], "k = 3", func(t float64) float64 { return math.Exp(-3 * t) })
}

func TestVolumeIsSliced(t *testing.T) {
	r := solved(t, `
fields = ["u"]
equations = ["lap(u) = 0"]
output = { u = "x + 10*y + 100*z + u" }
domain = { x = [0, 2], y = [0, 4], z = [0, 6] }
`, "")
	slices := figuresOf(t, fieldSection(r), 1)[0].chart.panels
	checkMap(t, slices[0], "z = 3", func(x, y float64) float64 { return x + 10*y + 300 })
	checkMap(t, slices[1], "y = 2", func(x, z float64) float64 { return x + 20 + 100*z })
	checkMap(t, slices[2], "x = 1", func(y, z float64) float64 { return 1 + 10*y + 100*z })
}

func TestResidualsOnAnOutline(t *testing.T) {
	r := solved(t, `
fields = ["u"]
output = { u = "x + u" }
domain = { x = [-2, 2], y = [-2, 2] }
shapes = { ring = "disk(0, 0, 1)" }
equations = { domain = "lap(u) = 0", ring = ["u = 1", "dn(u) = 0"] }
`, "")
	figures := figuresOf(t, residualSection(r), 3)
	checkSeries(t, figures[1].chart.panels[0].series[0], "", func(x float64) float64 { return x - 1 })
	if f := figures[2]; f.chart.panels != nil || f.Caption == "" {
		t.Errorf("a residual with a normal has %d panels and the caption %q", len(f.chart.panels), f.Caption)
	}
}
