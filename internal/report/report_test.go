package report

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/solvers"
)

const oneRow = "t,x,n,u\n1,2,0,3\n"

func TestPageStatesTheResult(t *testing.T) {
	r := solved(t, "title = 'Probes'\ndescription = 'Simulated data'\nfilter = { spacing = { x = 0.25 } }"+probed, oneRow)
	stdErr := 0.00025
	r.Warnings, r.Unknowns = []string{"too few points"}, map[string]solvers.Estimate{"nu": {Value: 0.0123456, StdErr: &stdErr}, "k": {Value: 7}}
	r.Period = 5.4321
	r.Errors = map[string]solvers.Score{"u": {RelL2: 4.321e-7}}
	r.Conflict = &solvers.Conflict{Rate: 0.375, Cost: 1.25, EquationsRose: []float64{1, 0}, DataRose: []float64{0, 0}, Opposed: []float64{1, 1}}
	page, drawings := written(t, r, 1)
	for _, want := range []string{
		"<h1>Probes", "Simulated data", r.Stop, "too few points", "0.0123456", "± 2.5e-4", "7</b>, with no standard error", "5.4321",
		"4.32e-7", "u_t = 0",
		"5 points a side", "x: 0.25", "rows.csv", "37.5\u00a0%", "cost 1.25", r.Networks[0], "adam", "up to a constant", "built from the network",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strips := drawings["conflict.svg"].pictures[0]; !slices.Equal(strips.Pix, []uint8{shades, 1, 1, 1, shades, shades}) {
		t.Error("the strips are not equations, data and exactly one, from the top")
	}
	if again, _ := written(t, r, 4); again != page {
		t.Error("the page depends on the number of threads")
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `</svg><b id="x">&amp;`
	r := solved(t, probed, oneRow)
	r.System.Title, r.System.Description, r.Warnings = markup, markup, []string{markup}
	r.System.Definitions = map[string]string{markup: markup}
	r.System.Data[0].Name, r.Data[0].File = "../"+markup, markup
	r.System.Equations[0].Relations[0].Text = markup
	r.Terms[0].Name, r.Terms[0].Text, r.Terms[1].Name = markup, markup, "bell\a"
	page, drawings := written(t, r, 2)
	if strings.Contains(page, "<b id") || !strings.Contains(page, "<h1>&lt;/svg&gt;&lt;b id=&#34;x&#34;&gt;&amp;amp;") {
		t.Error("markup in the problem is not escaped on the page")
	}
	if !slices.Contains(drawings["loss-terms.svg"].texts, markup) {
		t.Error("the legend does not hold the term's name as text")
	}
	if _, ok := drawings["data-svg-b-id-x-amp-u.svg"]; !ok {
		t.Error("the data set's figure lacks its safe name")
	}
}

func TestFileNamesDifferInMoreThanCase(t *testing.T) {
	taken := map[string]bool{}
	got := []string{fileName("field u", taken), fileName("field U", taken), fileName("field α", taken), fileName("field β", taken)}
	if want := []string{"field-u.svg", "field-U-2.svg", "field.svg", "field-2.svg"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDegenerateNumbersAreDrawn(t *testing.T) {
	r := solved(t, probed, oneRow)
	for i, v := range []float64{0, -1, 5e-324, 1e149, math.MaxFloat64, math.Inf(1), math.NaN()} {
		r.Loss, r.Terms[0].RMS, r.Terms[1].Scale = v, v, v
		r.History = slices.Repeat([]solvers.Record{{Loss: v, Validation: v, Terms: []float64{v, 0}}}, i%3)
		r.Conflict = &solvers.Conflict{Rate: v, EquationsRose: []float64{v}, DataRose: []float64{v}, Opposed: []float64{v}}
		r.Model.Members[0][0].Outputs[diff.Field("u")] = diff.Const(v)
		_, drawings := written(t, r, 2)
		if _, drawn := drawings["loss.svg"]; drawn != (len(r.History) > 0) || len(drawings["field-u.svg"].pictures) != 4 {
			t.Errorf("with %g and %d records, the figures are wrong", v, len(r.History))
		}
	}
}

func TestTicksAreTrueAndDistinct(t *testing.T) {
	for _, centre := range []float64{0, 1e-140, 3e-9, -0.7, 1, 101325, 1.7e9, 1e149} {
		for _, width := range []float64{0, 1e-15, 3e-11, 1e-6, 0.013, 1, 7} {
			span := interval{centre - width*math.Abs(centre), centre + width*math.Abs(centre)}.opened()
			ticks := linearTicks(span)
			if len(ticks) < 2 {
				t.Errorf("%v has the ticks %v", span, ticks)
			}
			for _, tick := range ticks {
				label, err := strconv.ParseFloat(tick.Label, 64)
				check(t, err)
				if slack := 1e-3 * span.length(); math.Abs(label-tick.Value) > slack || label < span.min-slack || label > span.max+slack {
					t.Errorf("%v has the tick %v", span, tick)
				}
			}
		}
	}
}

func TestManyTermsAreSummedByKind(t *testing.T) {
	terms := slices.Repeat([]solvers.Term{{Kind: solvers.Equation}, {Kind: solvers.Data}}, 5)
	curves := termCurves(terms, []solvers.Record{{Terms: slices.Repeat([]float64{20, 0.002}, 5)}})
	checkSeries(t, curves[0], "equation terms", func(float64) float64 { return 2 })
	checkSeries(t, curves[1], "data terms", func(float64) float64 { return -2 })
}

func TestFiguresAreCapped(t *testing.T) {
	var fields, equations []string
	for i := range mostSubjects + 2 {
		fields, equations = append(fields, fmt.Sprintf("'u%d'", i)), append(equations, fmt.Sprintf("'d(u%d, t) = 1'", i))
	}
	text := fmt.Sprintf("fields = [%s]\nequations = [%s]\ndomain = { t = [0, 1] }", strings.Join(fields, ","), strings.Join(equations, ","))
	page, drawings := written(t, solved(t, text, ""), 2)
	if len(drawings) != 2*mostSubjects+2 || strings.Count(page, "2 more are not drawn") != 2 {
		t.Errorf("%d figures, or no word of those left out", len(drawings))
	}
}

func TestUnwritableFolderIsAnError(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "plots"), nil, 0o666))
	if err := Write(dir, solved(t, probed, oneRow), 1); err == nil || !strings.Contains(err.Error(), "plots") {
		t.Errorf("got %v", err)
	}
}
