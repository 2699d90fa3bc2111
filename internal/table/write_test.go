package table

import (
	"bytes"
	"encoding/csv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestWriteCSV(t *testing.T) {
	var out strings.Builder
	err := WriteCSV(&out, []string{"x", "=A1", "a, b"}, [][]float64{{0.1, 1e6}, {math.NaN(), -1e-7}, {0, 1e300}})
	if want := "x,'=A1,\"a, b\"\n0.1,,0\n1000000,-1e-07,1e+300\n"; err != nil || out.String() != want {
		t.Errorf("got %q (%v), want %q", out.String(), err, want)
	}
}

func TestWrittenFilesReadBack(t *testing.T) {
	if got := TextCell("none") + TextCell("-") + TextCell("1e3"); got != "none'-'1e3" {
		t.Errorf("text cells are written as %s", got)
	}
	pool := []string{"x", "u_x", "=1+1", "-lap(u)", "+a", "@b", "#n", "%d", "1", "1e3", "NA", "inf", "'q'", "x = 0, y < 1", `say "a"`, "a;b", "a\nb", "θ", "a|b"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		names, rows := make([]string, 1+random.IntN(4)), 1+random.IntN(5)
		columns := make([][]float64, len(names))
		for j, pick := range random.Perm(len(pool))[:len(names)] {
			names[j] = pool[pick]
			for range rows {
				choices := []float64{math.Float64frombits(random.Uint64() &^ (1 << 52)), random.NormFloat64(), 1.234, 1, math.NaN()}
				columns[j] = append(columns[j], choices[random.IntN(len(choices)-1+min(j, 1))]) // a row of only NaN is blank
			}
		}
		var out bytes.Buffer
		if err := WriteCSV(&out, names, columns); err != nil {
			t.Fatal(err)
		}
		records, err := csv.NewReader(bytes.NewReader(out.Bytes())).ReadAll()
		if err != nil || slices.ContainsFunc(records[0], func(cell string) bool { return strings.ContainsAny(cell[:1], "=+-@") }) {
			t.Fatalf("%q is not safe CSV (%v)", &out, err)
		}
		f, err := Read("data", out.Bytes())
		if err != nil || !slices.Equal(f.Names(), names) {
			t.Fatalf("%q loses its names (%v)", &out, err)
		}
		for j, a := range f.arrays {
			if a.fault != nil || slices.Compare(a.values, columns[j]) != 0 {
				t.Fatalf("%q: column %d reads back as %v (%v)", &out, j, a.values, a.fault)
			}
		}
	}
}
