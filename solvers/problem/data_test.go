package problem

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gonum.org/v1/gonum/stat"
)

const rod = `fields = ["u", "v"]
equations = ["u_t = v_xx"]
[domain]
t = [0, 1]
x = [0, 1]
[[data]]
file = "probes.csv"
`

var probes = fstest.MapFS{"probes.csv": {Data: []byte(`x,site,t,u,U raw,t_ms
0.1,a,0,1,10,0
0.2,b,0.5,,20,500
,a,0.5,3,30,500
1.5,b,1,4,40,1000
1.0000001,a,1,5,0,1000
`)}}

func TestColumnsAreMatchedAndRowsCounted(t *testing.T) {
	s := mustCompile(t, rod+"sigma = { u = 0.5 }", probes, "gauge.v=time")
	set := s.Data[0]
	same(t, "points", set.Points, [][]float64{{0, 1}, {0.1, 1.0000001}})
	same(t, "the observation", []any{set.Observed[0].Name, set.Observed[0].Values, set.Observed[0].Sigma}, []any{"data.0.u", []float64{1, 5}, 0.5})
	same(t, "skipped, outside and warnings", []int{set.Skipped, set.Outside, len(s.Warnings)}, []int{2, 1, 2})

	set = mustCompile(t, rod+"name = 'pins'\ncolumns = { t = 't_ms/2000', x = 0.5, v = 'U raw', 'u_x - v' = '2*`U raw` + u' }", probes).Data[0]
	same(t, "points", set.Points, [][]float64{{0, 0.25, 0.25, 0.5, 0.5}, {0.5, 0.5, 0.5, 0.5, 0.5}})
	var got []string
	for _, o := range set.Observed {
		got = append(got, fmt.Sprint(o.Name, o.Values))
	}
	same(t, "observations", got, []string{"pins.u[1 NaN 3 4 5]", "pins.v[10 20 30 40 0]", "pins.u_x - v[21 NaN 63 84 5]"})
}

func TestWhere(t *testing.T) {
	for where, want := range map[string][]float64{
		"site = 'a'": {10, 30, 0}, `site != "a", t < 1`: {20}, "0 < t_ms/1000 <= 0.5": {20, 30}, "x = 0.3 - 0.1 | u >= 5": {20, 0},
	} {
		s := mustCompile(t, rod+"columns = { x = 0, u = 'U raw' }", probes, "data.0.where="+where)
		same(t, where, s.Data[0].Observed[0].Values, want)
	}
}

func TestMistakesInData(t *testing.T) {
	for _, c := range []struct{ keys, where, cause string }{
		{"columns = { u = 't_mss' }", "p.toml:8", `did you mean "t_ms"`},
		{"columns = { w = 'u' }", "p.toml:8", `unknown name "w"`},
		{"columns = { 'x^2' = 'u' }", "p.toml:8", "holds no field"},
		{"columns = { u = 'site' }", "probes.csv:2", "not a number"},
		{"columns = { u = '1/`U raw`' }", "probes.csv:6", "+Inf"},
		{"columns = { t = 't_ms + 5' }", "p.toml:6", "every row"},
		{"where = 'site = a'", "p.toml:8", "quote it"},
		{"where = 't > 7'", "p.toml:8", "picks none"},
		{"sample = 3", "p.toml:8", "only 2"},
		{"sigma = { v = 1 }", "p.toml:8", "not observed"},
		{"sigm = 1", "p.toml:8", `"sigma"`},
		{"[inputs]\nn = [0, 1]", "p.toml:6", "no column for the coordinate n"},
	} {
		_, err := compile(rod+c.keys, probes)
		refused(t, err, c.where, c.cause)
	}
}

func TestSamplesNestAndShareTheirNoise(t *testing.T) {
	const rows = 4000
	x := make([]float64, rows)
	for i := range x {
		x[i] = float64(i) / rows
	}
	noise := func(sample int, seed uint64) []float64 {
		p := Problem{
			Fields: []string{"u"}, Domain: Domain{Coordinates: []Range{{"x", 0, 1}}}, Train: Train{Seed: seed},
			Data: []Data{{Values: map[string][]float64{"x": x, "u": x}, Sample: sample, Noise: 0.5}},
		}
		s, err := p.Compile(context.Background(), Options{})
		if err != nil {
			t.Fatal(err)
		}
		added := s.Data[0].Observed[0].Values
		for i := range added {
			added[i] -= s.Data[0].Points[0][i]
		}
		return added
	}
	small, large, other := noise(91, 1), noise(2000, 1), noise(2000, 2)
	same(t, "the size", len(small), 91)
	if slices.ContainsFunc(small, func(v float64) bool { return !slices.Contains(large, v) || slices.Contains(other, v) }) {
		t.Error("a small sample is not a part of the large one of its own seed alone")
	}
	// A uniform variable has the deviation 1/√12, and an estimate from n values a relative error of 1/√(2n).
	if ratio := stat.StdDev(large, nil) / (0.5 / math.Sqrt(12)); math.Abs(ratio-1) > 4/math.Sqrt(2*2000) {
		t.Errorf("the noise is %g times what was asked for", ratio)
	}
}

func TestTheDataFolderIsSearchedFirst(t *testing.T) {
	home, folder := t.TempDir(), t.TempDir()
	for path, text := range map[string]string{
		filepath.Join(home, "p.toml"):       strings.Replace(rod, "probes", "./probes", 1),
		filepath.Join(home, "probes.csv"):   "t,x,u\n0,0,1\n",
		filepath.Join(folder, "probes.csv"): "t,x,u\n0,0,2\n",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p, err := Load(filepath.Join(home, "p.toml"))
	if err != nil {
		t.Fatal(err)
	}
	for dataDir, want := range map[string]float64{"": 1, t.TempDir(): 1, folder: 2} {
		s, err := p.Compile(context.Background(), Options{DataDir: dataDir})
		if err != nil {
			t.Fatal(err)
		}
		same(t, "the value", s.Data[0].Observed[0].Values[0], want)
	}
}
