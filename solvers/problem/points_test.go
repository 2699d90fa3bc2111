package problem

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jetpinn/jetpinn/internal/geom"
)

// ringFile has 200 points of a circle, with normals of length 0.25, and one point outside the unit square.
func ringFile() fstest.MapFS {
	text := "y,x,T,nx,ny\n2,2,0,1,0\n"
	for i := range 200 {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + 0.5) / 200)
		text += fmt.Sprintf("%v,%v,300,%v,%v\n", 0.5+sin/4, 0.5+cos/4, cos/4, sin/4)
	}
	return fstest.MapFS{"ring.csv": {Data: []byte(text)}}
}

func onRing(domain, place, entry string) string {
	return stated("T", domain, "lap(T) = 1", "'"+place+"' = 'dn(T) = T'; [points]; ring = "+entry)
}

func distinct(values []float64) int { return len(slices.Compact(slices.Sorted(slices.Values(values)))) }

func TestPointsFromAFile(t *testing.T) {
	s := mustCompile(t, onRing("x y", "ring", "'ring.csv'"), ringFile())
	same(t, "warnings", s.Warnings, []string{"points.ring: dropped 1 row(s) of ring.csv outside the domain, the first at x = 2, y = 2"})
	r := s.Conditions[0].Region
	same(t, "the region", []any{r.Dimension(), r.Measure(), r.Contains([]float64{0.5, 0.5})}, []any{1, 200.0, false})
	seen := map[[2]float64]bool{}
	for seed := range uint64(60) {
		points, own := r.Sample(130, seed, geom.LowDiscrepancy), map[[2]float64]bool{}
		for i := range points.Len() {
			p := points.At(i)
			if !r.Contains(p) || math.Hypot(points.Normals[0][i]-4*(p[0]-0.5), points.Normals[1][i]-4*(p[1]-0.5)) > 1e-14 {
				t.Fatalf("%v is not in its region, or has another point's normal", p)
			}
			seen[[2]float64(p)], own[[2]float64(p)] = true, true
		}
		same(t, "distinct points", len(own), 130)
	}
	same(t, "rows ever drawn, and the largest sample", []int{len(seen), r.Sample(999, 1, geom.Random).Len()}, []int{200, 200})
}

func TestListedPointsRangeOverWhatTheyLack(t *testing.T) {
	r := mustCompile(t, onRing("t x y", "ring, t > 0.5, y > 0.5", "{ file = 'ring.csv', where = 'x > 0.5' }"), ringFile()).Conditions[0].Region
	times := r.Sample(500, 1, geom.LowDiscrepancy).Coordinates[0]
	same(t, "the region", []any{r.Dimension(), r.Measure(), distinct(times), slices.Min(times) > 0.5, slices.Max(times) > 0.99}, []any{1, 25.0, 500, true, true})

	text := stated("u", "x y", "u = 1", "pins = 'u = 1'; [points]; pins = { values = { x = [0.5, 0.9] } }")
	s := mustCompile(t, text, nil, "domain.shape=box - disk(0.5, 0.5, 0.3)")
	points := s.Conditions[0].Region.Sample(100, 1, geom.LowDiscrepancy)
	for i := range 100 {
		if !s.Domain.Contains(points.At(i)) {
			t.Errorf("%v is in the hole", points.At(i))
		}
	}
	r = mustCompile(t, text, nil, "points.pins.columns.y=0").Conditions[0].Region
	same(t, "a few rows", []int{r.Dimension(), r.Sample(1, 1, geom.Random).Len()}, []int{0, 2})
}

func TestEquationsOnListedPointsDrawNoWarning(t *testing.T) {
	text := stated("u", "x", "'nodes' = 'u_xx = u'", "[points]; nodes = { values = { x = [0.2, 0.4] } }")
	same(t, "warnings", mustCompile(t, text, nil).Warnings, nil)
	same(t, "warnings", mustCompile(t, text, nil, "points.spare.values.x=[1]").Warnings, []string{"the points spare are unused: no place names them"})
}

func TestMistakesInPoints(t *testing.T) {
	for _, c := range []struct{ place, entry, where, cause string }{
		{"rin", "'ring.csv'", "p.toml:7", `did you mean "ring"`},
		{"ring | x = 0", "'ring.csv'", "p.toml:7", "not joined"},
		{"ring, x > 0.9", "'ring.csv'", "p.toml:7", "has no points"},
		{"ring", "{ values = { x = [0] } }", "p.toml:7", "has none"},
		{"ring", "'rung.csv'", "p.toml:9", "cannot find"},
		{"ring", "{ file = 'ring.csv', noise = 1 }", "p.toml:9", "no name, noise or sigma"},
		{"ring", "{ file = 'ring.csv', columns = { T = 'x' } }", "p.toml:9", "not a coordinate"},
		{"ring", "{ file = 'ring.csv', columns = { x = 5 } }", "p.toml:9", "every row"},
		{"ring", "{ file = 'ring.csv', columns = { nx = 0, ny = 0 } }", "ring.csv:3", "normal is zero"},
		{"ring", "{ values = { x = [0], y = [0], nx = [1] } }", "p.toml:9", "no ny"},
		{"ring", "{ values = { a = [0] } }", "p.toml:9", "no column for any coordinate"},
	} {
		_, err := compile(onRing("x y", c.place, c.entry), ringFile())
		refused(t, err, c.where, c.cause)
	}
	_, err := compile(strings.Replace(onRing("x y", "ring", "'ring.csv'"), "dn(T)", "mean(T) = 0' #", 1), ringFile())
	refused(t, err, "p.toml:7", "no length, area or volume")
}
