package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryTypeAndOrder(t *testing.T) {
	for name, count := range map[string]int{"types.npz": 44, "types.mat": 10} {
		f, err := ReadFile(filepath.Join("testdata", name))
		if err != nil || len(f.Names()) != count {
			t.Fatalf("%s: %v", name, err)
		}
		for _, array := range f.Names() {
			want := "[-2 -1 0 1 2 3]"
			if array[0] == 'u' {
				want = "[200 201 202 203 204 205]"
			}
			wantColumns(t, name, fixture(t, name), array, nil, want)
		}
	}
}

func TestParticularFiles(t *testing.T) {
	for _, c := range [][3]string{
		{"big-endian.mat", "u", "[-2 -1 0 1 2 3]"},
		{"matrix.npy", "c1 c3", "[0 3] [2 5]"},
		{"records.npy", "k θ", "[1 -2] [0.5 1.5]"},
		{"grid.mat", "s_a s_b_c", "[1 2] [3 3]"},
		{"grid.npz", "tiny", fmt.Sprint([]float64{0x1p-24, -0x1p-15, 65504})},
		{"grid2.npy", "list", fmt.Sprint([]float64{1.5, 2, -0x1p40})},
	} {
		wantColumns(t, c[0], fixture(t, c[0]), c[1], nil, c[2])
		wantColumns(t, c[0]+".gz", gzipped(fixture(t, c[0])), c[1], nil, c[2])
	}
	f, _ := ReadFile(filepath.Join("testdata", "records.npy"))
	table, err := f.Table([]string{"site", "tag"}, nil)
	if err != nil || !slices.Equal(slices.Concat(table.Text("site"), table.Text("tag")), []string{"é", "bcd", "ab", "c"}) {
		t.Errorf("text fields are misread (%v)", err)
	}
}

func TestGrids(t *testing.T) {
	type axes = map[string][]string
	const tx = "[0 0 0 0.5 0.5 0.5] [10 20 30 10 20 30] "
	for _, name := range []string{"grid.npz", "grid.mat", "grid2.npy", "grid3.npy", "grid4.npy"} {
		data := fixture(t, name)
		wantColumns(t, name, data, "t x u v n", nil, tx+"[0 1 2 3 4 5] [0 1 2 3 4 5] [7 7 7 7 7 7]")
		wantColumns(t, name, data, "t x z_im y", axes{"z": {"t", "x"}}, tx+"[0 -1 -2 -3 -4 -5] [4 5 6 4 5 6]")
		wantColumns(t, name, data, "x square", axes{"square": {"y", "x"}}, "[10 20 30 10 20 30 10 20 30] [0 1 2 3 4 5 6 7 8]")
		wantColumns(t, name, data, "x v_c2", nil, "[10 20 30] [3 4 5]")
		wantColumns(t, name, data, "t flag", nil, "[0 0.5] [1 0]")
		wantColumns(t, name, data, "cube t", axes{"cube": {"t", "x", "_"}},
			"[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23] ["+strings.Repeat("0 ", 12)+strings.Repeat("0.5 ", 11)+"0.5]")
		for _, c := range []struct {
			wanted string
			axes   axes
			cause  string
		}{
			{"x y square", nil, `axes = { square = ["x", "y"] }`},
			{"t x cube", nil, `axes = { cube = ["t", "x", "_"] }`},
			{"x u", nil, `axes = { u = ["t", "x"] }`},
			{"t x", nil, "x (length 3) and t (length 2) do not fit"},
			{"t x absent", nil, "the file has no absent, but "},
			{"u", axes{"u": {"x", "t"}}, "cannot be axis 1 of u (2 × 3)"},
			{"u", axes{"u": {"t"}}, "one for each dimension"},
			{"u", axes{"u": {"t", "w"}}, `axes names "w"`},
			{"square", axes{"square": {"x", "x"}}, "twice"},
			{"note", nil, "plain array of numbers"},
		} {
			_, err := columnsOf(data, c.wanted, c.axes)
			wantError(t, err, 0, c.cause)
		}
	}
}

func npyFile(descr, shape, data string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", descr, shape)
	return npySignature + "\x01\x00" + string([]byte{byte(len(header)), 0}) + header + data
}

// zipOf is an archive with one empty member that claims the given size.
func zipOf(name string, size uint64) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	_, _ = w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size})
	_ = w.Close()
	return out.String()
}

func TestRefusalsAllocateLittle(t *testing.T) {
	mat := fixture(t, "big-endian.mat")
	for _, c := range [][2]string{
		{"MATLAB 7.3 MAT-file", "'-v7'"},
		{hdf5Signature, "h5py"},
		{zipOf("xl/workbook.xml", 0), "spreadsheet"},
		{zipOf("data.csv", 0), "unpack it"},
		{"\x00\x01\x02", "not delimited text"},
		{fixture(t, "foreign.npy"), "fractions.Fraction"},
		{npyFile("<f8", "2, 2, 2", ""), "no axes"},
		{npyFile("<f8", "30000000,", "12345678"), "cut short"},
		{npyFile("<f8", "4294967296, 4294967296", ""), "limit"},
		{npyFile("<f8", "-1,", ""), "impossible shape"},
		{npyFile("|O", "", "\x80\x02X\xff\xff\xff\x7f"), "cut short"},
		{npySignature + "\x02\x00\xff\xff\xff\xff", "damaged"},
		{zipOf("u.npy", 1<<40), "limit"},
		{zipOf("u.npy", 200<<20), "damaged"},
		{mat[:len(mat)-8], "cut short"},
		{strings.Replace(mat, "\x00\x00\x00\x02\x00\x00\x00\x03", "\x00\x80\x00\x00\x00\x00\x00\x03", 1), "cut short"},
		{strings.Repeat(gzipped(strings.Repeat("1,2\n", 1<<18)), MaxBytes>>20+1), "256 MiB"},
		{strings.Repeat("1,", 999) + "1" + strings.Repeat("\n", maxValues/1000), "limit"},
	} {
		data := []byte(c[0])
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read("data", data)
		runtime.ReadMemStats(&after)
		wantError(t, err, 0, c[1])
		if spent := after.TotalAlloc - before.TotalAlloc; spent > 16<<20 {
			t.Errorf("%v: allocated %d bytes", err, spent)
		}
	}
}

func TestReadFileRefusals(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.csv")
	_, err := ReadFile(path)
	wantError(t, err, 0, "file")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	_, err = ReadFile(path)
	wantError(t, err, 0, "256 MiB")
}

func TestPublishedFiles(t *testing.T) {
	root := filepath.Join("..", "..", "..", "shared", "data")
	if _, err := os.Stat(root); err != nil {
		t.Skip("the third-party data is absent")
	}
	for _, c := range []struct {
		path, wanted string
		rows         int
	}{
		{"formats/burgers_shock.mat", "t x usol", 25600},
		{"formats/Burgers.npz", "t x usol", 25600},
		{"formats/NLS.mat", "tt x uu_re uu_im", 256 * 201},
		{"formats/burgers1d.dat", "x c12", 101},
		{"formats/mf_lo_train.dat", "x y", 51},
		{"formats/input_sample.npy", "c1_re c15_im", 400},
		{"upstream/data_c.mat", "t x C", 190},
		{"upstream/Aorta1_U.npy", "t U", 800},
	} {
		f, err := ReadFile(filepath.Join(root, c.path))
		if err != nil {
			t.Fatal(err)
		}
		table, err := f.Table(strings.Fields(c.wanted), nil)
		if err != nil {
			t.Fatal(err)
		}
		for name := range strings.FieldsSeq(c.wanted) {
			if values, err := table.Numbers(name); len(values) != c.rows {
				t.Errorf("%s: %s has %d values (%v), want %d", c.path, name, len(values), err, c.rows)
			}
		}
	}
}
