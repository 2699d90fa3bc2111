package report

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"image"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// solved takes one step on a problem, and then makes each field its [output] with the network at zero,
// so that every drawn value has an exact answer. The problem may read rows.csv.
func solved(t *testing.T, text, rows string) *solvers.Result {
	t.Helper()
	p, err := problem.Parse("problem.toml", []byte(text), fstest.MapFS{"rows.csv": {Data: []byte(rows)}},
		"network.hidden=[2]", "train.optimizer=adam", "train.iterations=1")
	if err != nil {
		t.Fatal(err)
	}
	result, err := solvers.Solve(t.Context(), p, solvers.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	result.Seconds = 0
	for _, f := range result.System.Fields {
		leaf := diff.Field(f.Name)
		result.Model.Members[0][0].Outputs[leaf] = diff.Substitute(map[diff.Expr]diff.Expr{leaf: diff.Const(0)}, f.Output)[0]
	}
	return result
}

// figuresOf returns a section's figures with their charts still as numbers.
func figuresOf(t *testing.T, s *section, want int) (figures []*figure) {
	t.Helper()
	for _, job := range s.jobs {
		figures = append(figures, job()...)
	}
	if len(figures) != want {
		t.Fatalf("section %s has %d figures, want %d", s.ID, len(figures), want)
	}
	return figures
}

func near(got, want float64) bool {
	return math.Abs(got-want) < 1e-9 || math.IsNaN(got) && math.IsNaN(want)
}

func checkMap(t *testing.T, p panel, title string, want func(x, y float64) float64) {
	t.Helper()
	if p.title != title {
		t.Errorf("panel is titled %q, want %q", p.title, title)
	}
	for i, got := range p.grid.values {
		x := p.x.min + (p.x.max-p.x.min)*(float64(i%p.grid.columns)+0.5)/float64(p.grid.columns)
		y := p.y.min + (p.y.max-p.y.min)*(float64(i/p.grid.columns)+0.5)/float64(p.grid.rows)
		if !near(got, want(x, y)) {
			t.Fatalf("%q at (%g, %g) is %g, want %g", title, x, y, got, want(x, y))
		}
	}
}

func checkSeries(t *testing.T, s series, name string, want func(x float64) float64) {
	t.Helper()
	if s.name != name || len(s.x) == 0 {
		t.Errorf("series %q has %d points, want some in %q", s.name, len(s.x), name)
	}
	for i, x := range s.x {
		if !near(s.y[i], want(x)) {
			t.Fatalf("%q at %g is %g, want %g", name, x, s.y[i], want(x))
		}
	}
}

// A drawing is what an XML parser finds in a figure.
type drawing struct {
	texts    []string
	pictures []placedImage
}

type placedImage struct {
	*image.Paletted
	width, height float64
}

func parseSVG(t *testing.T, text string) (d drawing) {
	t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(text))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return d
		}
		check(t, err)
		switch token := token.(type) {
		case xml.CharData:
			d.texts = append(d.texts, string(token))
		case xml.StartElement:
			attributes := map[string]string{}
			for _, a := range token.Attr {
				attributes[a.Name.Local] = a.Value
				if a.Name.Local != "href" && (strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf")) {
					t.Fatalf("%s has %s=%q", token.Name.Local, a.Name.Local, a.Value)
				}
			}
			if token.Name.Local == "image" {
				d.pictures = append(d.pictures, parseImage(t, attributes))
			}
		}
	}
}

func parseImage(t *testing.T, attributes map[string]string) (p placedImage) {
	t.Helper()
	file, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(attributes["href"], "data:image/png;base64,"))
	check(t, err)
	img, err := png.Decode(bytes.NewReader(file))
	check(t, err)
	p.Paletted = img.(*image.Paletted)
	p.width, err = strconv.ParseFloat(attributes["width"], 64)
	check(t, err)
	p.height, err = strconv.ParseFloat(attributes["height"], 64)
	check(t, err)
	return p
}

// written writes a report, and returns the page and each figure by its file's name.
func written(t *testing.T, result *solvers.Result, threads int) (string, map[string]drawing) {
	t.Helper()
	dir := t.TempDir()
	check(t, Write(dir, result, threads))
	page, err := os.ReadFile(filepath.Join(dir, "report.html"))
	check(t, err)
	entries, err := os.ReadDir(filepath.Join(dir, "plots"))
	check(t, err)
	drawings := map[string]drawing{}
	for _, entry := range entries {
		file, err := os.ReadFile(filepath.Join(dir, "plots", entry.Name()))
		check(t, err)
		if !bytes.Contains(page, file) {
			t.Errorf("the page lacks %s", entry.Name())
		}
		drawings[entry.Name()] = parseSVG(t, string(file))
	}
	return string(page), drawings
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
