package predict

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/table"
	"github.com/jetpinn/jetpinn/nn"
)

const holed = `domain = { t = [0, 1], y = [0, 1], x = [0, 2], shape = "box - hole" }
shapes = { hole = "disk(1, 0.5, r)" }
constants = { r = 0.3 }`

// exact is the field of newModel, and is NaN in the hole.
func exact(t, y, x float64) float64 {
	if math.Hypot(x-1, y-0.5) < 0.3 {
		return math.NaN()
	}
	return x + 10*y + 100*t
}

// newModel returns a model with no network, whose coordinates are not in VTK's order.
func newModel(domain string) *nn.Model {
	u := diff.Add(diff.Coordinate("x"), diff.Scale(10, diff.Coordinate("y")), diff.Scale(100, diff.Coordinate("t")))
	return &nn.Model{
		Axes:   []diff.Axis{{Name: "t", Max: 1}, {Name: "y", Max: 1, Space: true}, {Name: "x", Max: 2, Space: true}},
		Fields: []string{"u"}, Domain: domain,
		Members: [][]nn.Window{{{Graph: nn.Graph{Outputs: map[diff.Expr]diff.Expr{diff.Field("u"): u}}}}},
	}
}

func newJob(t *testing.T, domain string, expressions ...string) *Job {
	t.Helper()
	model := newModel(domain)
	predictor, err := nn.NewPredictor[float64](model, expressions...)
	must(t, err)
	job, err := NewJob(t.Context(), model, predictor, expressions)
	must(t, err)
	job.Blank = true
	return job
}

func gridOf(t *testing.T, settings string) Grid {
	t.Helper()
	g, err := ParseGrid(newModel(""), strings.Fields(settings))
	must(t, err)
	return g
}

func save(t *testing.T, job *Job, name string, points Points) string {
	t.Helper()
	path, err := job.Save(t.Context(), filepath.Join(t.TempDir(), name), points)
	must(t, err)
	return path
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-12 || math.IsNaN(a) && math.IsNaN(b) }

func TestGridSettings(t *testing.T) {
	for setting, want := range map[string][]float64{
		"x=0:1:3": {0, 0.5, 1}, "x=3": {0, 1, 2}, "x=::2": {0, 2}, "x=1::3": {1, 1.5, 2}, "x=1": {1}, "x=2.0": {2},
		"x=-3": {-3}, "x=0,2,5": {0, 2, 5}, "x=-0.5:0.5:11": {-0.5, -0.4, -0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3, 0.4, 0.5},
	} {
		if got := gridOf(t, "t=0 y=0 "+setting).nodes[2]; !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", setting, got, want)
		}
	}
	for settings, want := range map[string]string{
		"x": "NAME=", "z=3": "t, y, x", "x=3 x=4": "twice", "x=3 y=3": "t is missing", "x=2": "count or a value", "x=": "finite",
		"x=0:1": "FROM:TO:COUNT", "x=0:1:1": "count", "x=0:1:2.5": "count", "x=1:0:3": "rise", "x=1,1": "rise", "x=nan": "finite",
		"x=0:inf:3": "finite", "x=99999999999": "count", "x=0:1.7e308:9": "rise", "x=1000 y=1000 t=1000": "limit",
	} {
		if _, err := ParseGrid(newModel(""), strings.Fields(settings)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}

func TestGridsReadBackAsData(t *testing.T) {
	for _, name := range []string{"u.csv", "u.NPZ"} {
		job, grid := newJob(t, holed, "u"), gridOf(t, "x=70 y=50 t=3")
		file, err := table.ReadFile(save(t, job, name, grid))
		must(t, err)
		rows, err := file.Table(job.names(), nil)
		must(t, err)
		var c [4][]float64
		for i, name := range job.names() {
			c[i], err = rows.Numbers(name)
			must(t, err)
		}
		blank := 0
		for i, u := range c[3] {
			if !near(c[2][i], float64(i%70)*2/69) || !near(c[0][i], float64(i/3500)/2) || !near(u, exact(c[0][i], c[1][i], c[2][i])) {
				t.Fatalf("%s, row %d: %g at %g, %g, %g", name, i, u, c[0][i], c[1][i], c[2][i])
			}
			if math.IsNaN(u) {
				blank++
			}
		}
		first := slices.IndexFunc(c[3], math.IsNaN)
		if rows.Rows() != 70*50*3 || job.Outside != blank || !slices.Equal(job.FirstOutside, []float64{0, c[1][first], c[2][first]}) {
			t.Errorf("%s: %d rows and %d blank; %d outside from %v", name, rows.Rows(), blank, job.Outside, job.FirstOutside)
		}
	}
}

func TestNPZShapes(t *testing.T) {
	for want, points := range map[string]Points{
		"t.npy[] y.npy[3] x.npy[4] u/2.npy[3 4] ": gridOf(t, "x=4 y=3 t=0.5"),
		"t.npy[1] y.npy[1] x.npy[1] u/2.npy[1] ":  List{{0}, {0}, {0}},
		"t.npy[0] y.npy[0] x.npy[0] u/2.npy[0] ":  List{nil, nil, nil},
	} {
		data := read(t, save(t, newJob(t, "", "u/2", "x", "u/2"), "u.npz", points))
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		must(t, err)
		got := ""
		for _, file := range archive.File {
			entry, err := file.Open()
			must(t, err)
			array, err := npy.NewReader(entry)
			must(t, err)
			got += fmt.Sprint(file.Name, array.Header.Descr.Shape, " ")
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// A vtkFile is read from start to end.
type vtkFile struct {
	*bytes.Buffer
	t *testing.T
}

// section checks the text that comes next, and returns the n numbers that follow it.
func section[T any](f vtkFile, text string, n int) []T {
	f.t.Helper()
	if got := string(f.Next(len(text))); got != text {
		f.t.Fatalf("got %q, want %q", got, text)
	}
	values := make([]T, n)
	must(f.t, binary.Read(f, binary.BigEndian, values))
	return values
}

const vtkStart = "# vtk DataFile Version 4.2\njetpinn: X is x, Y is y\nBINARY\nDATASET "

func TestVTKSeries(t *testing.T) {
	const nx, ny = 70, 50
	path := save(t, newJob(t, holed, "u + 0"), "flow.vtk", gridOf(t, "x=70 y=50 t=0.25,1"))
	want := `{"file-series-version":"1.0","files":[{"name":"flow_0000.vtk","time":0.25},{"name":"flow_0001.vtk","time":1}]}` + "\n"
	if got := string(read(t, path)); got != want || filepath.Base(path) != "flow.vtk.series" {
		t.Errorf("%s holds %s", path, got)
	}
	for i, time := range []float64{0.25, 1} {
		f := vtkFile{bytes.NewBuffer(read(t, filepath.Join(filepath.Dir(path), fmt.Sprintf("flow_000%d.vtk", i)))), t}
		x := section[float64](f, vtkStart+"RECTILINEAR_GRID\nDIMENSIONS 70 50 1\nX_COORDINATES 70 double\n", nx)
		y := section[float64](f, "\nY_COORDINATES 50 double\n", ny)
		section[float64](f, "\nZ_COORDINATES 1 double\n", 1)
		u := section[float64](f, "\nPOINT_DATA 3500\nFIELD FieldData 2\nu%20+%200 1 3500 double\n", nx*ny)
		ghosts := section[uint8](f, "\nvtkGhostType 1 3500 unsigned_char\n", nx*ny)
		for k := range u {
			if want := exact(time, y[k/nx], x[k%nx]); !near(u[k], want) || (ghosts[k] == 2) != math.IsNaN(want) {
				t.Fatalf("at time %g, node %d is %g, marked %d; want %g", time, k, u[k], ghosts[k], want)
			}
		}
		if f.String() != "\n" {
			t.Errorf("%d bytes are left", f.Len())
		}
	}
}

func TestVTKPoints(t *testing.T) {
	list := List{{1, 0, 0}, {0.5, math.NaN(), 1}, {0.25, 1, 2}}
	f := vtkFile{bytes.NewBuffer(read(t, save(t, newJob(t, "", "u"), "u.vtk", list))), t}
	got := fmt.Sprint(
		section[float64](f, vtkStart+"UNSTRUCTURED_GRID\nPOINTS 3 double\n", 9),
		section[int32](f, "\nCELLS 2 4\n", 4), section[int32](f, "\nCELL_TYPES 2\n", 2),
		section[float64](f, "\nPOINT_DATA 3\nFIELD FieldData 4\nt 1 3 double\n", 3), section[float64](f, "\ny 1 3 double\n", 3),
		section[float64](f, "\nx 1 3 double\n", 3), section[float64](f, "\nu 1 3 double\n", 3),
	)
	if want := "[0.25 0.5 0 0 0 0 2 1 0] [1 0 1 2] [1 1] [1 0 0] [0.5 NaN 1] [0.25 1 2] [105.25 NaN 12]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestScenes(t *testing.T) {
	for _, c := range []struct{ names, counts, want string }{
		{"t", "2", "X is t"}, {"tx", "21", "X is x, Y is t"}, {"tx", "22", "X is x, in time"}, {"zyx", "122", "X is x, Y is y, Z is z"},
		{"rz", "22", "X is r, Z is z"}, {"xn", "22", "X is x, Y is n"}, {"abcd", "2122", "X is a, Y is c, Z is d"}, {"abcd", "2222", "use NPZ"},
	} {
		var axes []diff.Axis
		var g Grid
		for i, name := range c.names {
			axes = append(axes, diff.Axis{Name: string(name), Space: name != 't' && name != 'n'})
			g.nodes = append(g.nodes, make([]float64, c.counts[i]-'0'))
		}
		s, err := arrange(axes, g)
		got := fmt.Sprint(err)
		if err == nil {
			if got = title(axes, s.along); s.time != none {
				got += ", in time"
			}
		}
		if !strings.HasSuffix(got, c.want) {
			t.Errorf("%s with %s nodes: %s", c.names, c.counts, got)
		}
	}
}

func TestOutside(t *testing.T) {
	list := List{{0, 0, 0, 0, 2, 0}, {0.5, 0.5, 0.5, 1, 0, math.NaN()}, {0.5, 1, -3, 4.5, 0, 9}}
	for domain, want := range map[string]string{
		"":    "3 [0 0.5 -3]",
		holed: "4 [0 0.5 1]",
		strings.Replace(holed, "shape =", "periodic = ['x'], shape =", 1):     "3 [0 0.5 1]",
		"domain = { t = [0, 1], y = [0, 1], x = [0, 2], periodic = ['x'] }":   "1 [2 0 0]",
		holed + "\nfields = ['w']\ndata = [{ file = 'is never looked for' }]": "4 [0 0.5 1]",
	} {
		job := newJob(t, domain, "u")
		must(t, job.WriteCSV(t.Context(), new(bytes.Buffer), list))
		if got := fmt.Sprint(job.Outside, job.FirstOutside); got != want {
			t.Errorf("in %q: got %s, want %s", domain, got, want)
		}
	}
	for _, domain := range []string{"[", "domain = { x = [0, 1] }", strings.Replace(holed, "disk", "blob", 1)} {
		if _, err := NewJob(t.Context(), newModel(domain), nil, nil); err == nil {
			t.Errorf("%q is accepted", domain)
		}
	}
}

func TestAnUnfinishedSaveChangesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, name := range []string{"u.csv", "u.npz", "u.vtk"} {
		path := filepath.Join(t.TempDir(), name)
		must(t, os.WriteFile(path, []byte("earlier"), 0o666))
		_, err := newJob(t, "", "u").Save(ctx, path, gridOf(t, "x=3 y=3 t=0"))
		entries, _ := os.ReadDir(filepath.Dir(path))
		if !errors.Is(err, context.Canceled) || len(entries) != 1 || string(read(t, path)) != "earlier" {
			t.Errorf("%s: %v, leaving %v", name, err, entries)
		}
	}
}
