package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// columnsOf reads the wanted names, separated by spaces, and prints their numbers.
func columnsOf(data, wanted string, axes map[string][]string) (string, error) {
	f, err := Read("data", []byte(data))
	if err != nil {
		return "", err
	}
	t, err := f.Table(strings.Fields(wanted), axes)
	if err != nil {
		return "", err
	}
	var columns []any
	for name := range strings.FieldsSeq(wanted) {
		values, err := t.Numbers(name)
		if err != nil {
			return "", err
		}
		columns = append(columns, values)
	}
	return fmt.Sprint(columns...), nil
}

func wantColumns(t *testing.T, label, data, wanted string, axes map[string][]string, want string) {
	t.Helper()
	if got, err := columnsOf(data, wanted, axes); err != nil || got != want {
		t.Errorf("%s: %s = %s (%v), want %s", label, wanted, got, err, want)
	}
}

func wantError(t *testing.T, err error, line int, cause string) {
	t.Helper()
	if e, ok := errors.AsType[*Error](err); !ok || e.File == "" || e.Line != line || !strings.Contains(e.Cause, cause) {
		t.Errorf("got %v, want %q on line %d", err, cause, line)
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

var savedForms = map[string]string{
	"clean":               "x,u\n1,0.5\n2,-30\n",
	"gzip":                gzipped("x,u\n1,0.5\n2,-30"),
	"BOM and CRLF":        "\ufeffx,u\r\n1,0.5\r\n2,-30\r\n",
	"CR":                  "x,u\r1,0.5\r2,-30\r",
	"UTF-16":              "\xff\xfe" + strings.Join(strings.Split("x\tu\n1\t0.5\n2\t-30\n", ""), "\x00") + "\x00",
	"decimal commas":      "sep=;\nx;u\n1,000;0,5\n2;-30\n",
	"decimal commas, tab": "x\tu\n1,0\t0,5\n2,0\t-30,0\n",
	"decimal commas, gap": "x u\n1,0 0,5\n2,0 -30,0\n",
	"quoted commas":       "\"x\",\"u\"\n\"1\",\"0,5\"\n\"2\",\"-30\"\n",
	"aligned":             "   x      u\n   1 \t 0.5  \n   2  -30 # note\n",
	"comma and tab":       "x,\tu\n1,\t0.5\n2,\t-30\n",
	"bars":                "| x | u |\n|---|---|\n| 1 | 0.5 |\n| 2 | -30 |\n",
	"blank rows":          "\n,\nx,u\n\n1,0.5\n , \n2,-30\n\n",
	"title":               "Run 3, 12 May, second try\nx,u\n1,0.5\n2,-30\n",
	"padded title":        "Run,3\nx,u\n1,0.5\n2,-30\n",
	"title of names":      "Wake,Tuesday\n\nx,u\n1,0.5\n2,-30\n",
	"title of two words":  "Probe positions\nx u\n1 0.5\n2 -30\n",
	"two rows of units":   "x,u\nm,s\nSmp,Avg\n1,0.5\n2,-30\n",
	"R":                   "\"x\" \"u\"\n\"1\" 1 0.5\n\"2\" 2 -30\n",
	"R with commas":       "\"x\",\"u\"\n\"a\",1,0.5\n\"b\",2,-30\n",
	"settings":            "Re,100\nnu,0.01\nN,4\nx,u,k\n1,0.5,1\n2,-30,1\n",
	"units":               "x,u\nm,s\n1,0.5\n2,-30\n",
	"unit one":            "x,u,k\n[m],m/s,1\n1,0.5,3\n2,-30,4\n",
	"units as dashes":     "x,u\n-,-\n1,0.5\n2,-30\n",
	"units in names":      "x (m) U [m/s]\n1 0.5\n2 -30\n",
	"savetxt":             "# made today\n# x, u\n1 0.5\n# 5 5\n2 -30\n",
	"commented units":     "# x u\n# m m/s\n1 0.5\n2 -30\n",
	"COMSOL":              "% Nodes:  2\n% X   u (1)   w (1) @ t=0\n1  0.5  0\n2  -30  0\n",
	"comment over names":  "# a, b\nx,u\n1,0.5\n2,-30\n",
	"padded names":        " X , U \n1, 0.5\n2, -30\n",
	"exact name wins":     "X,x,u\n9,1,0.5\n9,2,-30\n",
	"Fortran":             "x u\n1.0D0 5.0d-1\n0.2+001 -.3E+02\n",
	"Unicode minus":       "x,u\n+1,.5\n2.,−30\n",
	"text columns":        "id,x,note,u\na 1,1,\"two\nlines, \"\"q\"\"\",0.5\nb\xe9,2,5\" pipe; 1 2 3,-30\n",
	"trailing delimiter":  "x,u,\n1,0.5,\n2,-30\n",
	"pandas index":        ",x,u\n0,1,0.5\n1,2,-30\n",
	"unused bad column":   "x,u,k,k\n1,0.5,inf,1\n2,-30,oops,2\n",
	"unused text in head": "x,u,site\nm,s,\n1,0.5,a\n2,-30,b\n",
}

func TestSavedFormsGiveOneResult(t *testing.T) {
	for label, text := range savedForms {
		wantColumns(t, label, text, "x u", nil, "[1 2] [0.5 -30]")
	}
}

func TestOtherLayouts(t *testing.T) {
	for _, c := range [][3]string{
		{"1,2\n3,4\n", "c1 c2", "[1 3] [2 4]"},
		{"1 2 3\n", "c3", "[3]"},
		{"my first run\n1 2\n3 4\n", "c2", "[2 4]"},
		{"# my data\n1 2\n3 4\n", "c1 c2", "[1 3] [2 4]"},
		{"% X  u @ t=0\n1 2\n", "x c2", "[1] [2]"},
		{"x\n1,5\n2\n", "x", "[1.5 2]"},
		{"x;u\n1,234;2,500\n", "x u", "[1.234] [2.5]"},
		{"x;u\n1.234;2.500\n", "x u", "[1.234] [2.5]"},
		{"x,u\n1,\n#N/A,NA\n3,nan\n4,5\n", "x u", "[1 NaN 3 4] [NaN NaN NaN 5]"},
		{"x\tu\tv\n\t1\t\n2\t\t3\n", "x u v", "[NaN 2] [1 NaN] [NaN 3]"},
		{"T,t\n1,2\n", "t T", "[2] [1]"},
	} {
		wantColumns(t, c[0], c[0], c[1], nil, c[2])
	}
}

func TestFaultsNameLineAndCause(t *testing.T) {
	for _, c := range []struct {
		text, wanted string
		line         int
		cause        string
	}{
		{"x,u\n1,2\n\n3\n4,5\n", "x", 4, "2 columns, but this row has 1"},
		{"x,u\n3\n1,2\n4,5\n", "x", 2, "this row has 1"},
		{"3\n1,2\n4,5\n", "c1", 1, "this row has 1"},
		{"x,u\n1,5,2,5\n", "x", 2, "this row has 4"},
		{"x,u\n1,2o\n3,4\n5,6\n", "u", 2, `"2o" is not a number`},
		{"1,2o\n3,4\n5,6\n", "c2", 1, `"2o" is not a number`},
		{"x,u\n1,2\n# note\n3,-inf\n", "u", 4, "infinite"},
		{"x,u\n1,1e999\n", "u", 2, "infinite"},
		{"x,u\n1,2\n#DIV/0!,3\n", "x", 3, "not a number"},
		{"x;u\n1;2\n2;1.234,5\n", "u", 3, "thousands"},
		{"x;u\n0,5;1.234\n", "u", 2, "1.234 is ambiguous"},
		{"x\tu\n1\t1,234\n", "u", 2, "1,234 is ambiguous"},
		{"x,u\n1,2\n3,\"4\n5,6\n", "x", 3, "never closed"},
		{"x,x\n1,2\n", "x", 1, "could be column"},
		{"Ab,aB\n1,2\n", "ab", 1, "could be column"},
		{"T,x\n1,2\n", "T t", 0, `no column "t"; the file has T, x`},
		{"t,x\n1,2\n", "c1", 0, "no column"},
		{"x,u\n", "x", 0, "no rows"},
		{"", "x", 0, "no rows"},
		{gzipped("x,u\n1,2\n")[:20], "x", 0, "cut short"},
	} {
		_, err := columnsOf(c.text, c.wanted, nil)
		wantError(t, err, c.line, c.cause)
	}
}

func TestTextAndLines(t *testing.T) {
	f, err := Read("data", []byte("site,u,\n\"a, \"\"b\"\"\nc\",1,\n\n3,2,\n,3,\nd,4,\n"))
	if err != nil {
		t.Fatal(err)
	}
	table, err := f.Table([]string{"site", "w"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintf("%v %d %t %t %q", f.Names(), table.Rows(), table.Has("site"), table.Has("w"), table.Text("site"))
	if want := `[site u] 4 true false ["a, \"b\"\nc" "3" "" "d"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for row, want := range []int{2, 5, 6, 7} {
		if got := table.Line(row); got != want {
			t.Errorf("row %d is on line %d, want %d", row, got, want)
		}
	}
}

func TestLongFileIsReadWithoutAllocatingForEachRow(t *testing.T) {
	const rows = 20000
	var text bytes.Buffer
	want := make([]float64, rows)
	for i := range want {
		want[i] = math.Sin(float64(i))
		fmt.Fprintf(&text, "%d,%v\r\n", i, want[i])
	}
	var f *File
	allocations := testing.AllocsPerRun(1, func() { f, _ = Read("data", text.Bytes()) })
	if f == nil || !slices.Equal(f.arrays[1].values, want) || allocations >= rows {
		t.Errorf("wrong values, or too many allocations: %v", allocations)
	}
}
