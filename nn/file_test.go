package nn

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
)

func wantError(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want %q", err, cause)
	}
}

func TestFileRoundTrips(t *testing.T) {
	m, path := testModel(), filepath.Join(t.TempDir(), "model.safetensors")
	if err := m.Save(path); err != nil {
		t.Fatal(err)
	}
	if back := must(Load(path)); !reflect.DeepEqual(back, m) || !bytes.Equal(must(back.Encode()), must(os.ReadFile(path))) {
		t.Errorf("saved %+v\nloaded %+v", m, back)
	}

	odd := []float64{math.Copysign(0, -1), math.SmallestNonzeroFloat64, math.Inf(1), math.NaN()}
	copy(m.Members[1][0].Weights, odd)
	m.Members[1][0].From = math.Inf(-1)
	for i, got := range must(Decode(must(m.Encode()))).Members[1][0].Weights[:len(odd)] {
		if math.Float64bits(got) != math.Float64bits(odd[i]) {
			t.Errorf("the weight %v came back as %v", odd[i], got)
		}
	}
}

func TestDerivativeIsNotTakenForAName(t *testing.T) {
	m := testModel()
	m.Members[0][0].Parameters = []string{"k", "w", "psi_y"}
	m.Members[0][0].Weights = append(m.Members[0][0].Weights, 1)
	if back := must(Decode(must(m.Encode()))); !reflect.DeepEqual(back, m) {
		t.Errorf("saved %+v\nloaded %+v", m, back)
	}
}

// TestFileIsSafetensors reads a file by the format's own rules, and by docs/models.md.
func TestFileIsSafetensors(t *testing.T) {
	m := testModel()
	file := must(m.Encode())
	length := binary.LittleEndian.Uint64(file)
	text, body := file[8:8+length], file[8+length:]
	var header map[string]json.RawMessage
	var meta map[string]string // only strings are allowed
	if err := errors.Join(json.Unmarshal(text, &header), json.Unmarshal(header["__metadata__"], &meta)); err != nil || text[0] != '{' || length%8 != 0 {
		t.Fatalf("the header is not aligned JSON (%v): %s", err, text)
	}
	if sum := fmt.Sprintf("%x", sha256.Sum256(append([]byte(meta["model"]), body...))); meta["format"] != "jetpinn" || meta["version"] != "1" || meta["sha256"] != sum {
		t.Errorf("the metadata is %v", meta)
	}
	delete(header, "__metadata__")
	type entry struct {
		Dtype   string `json:"dtype"`
		Shape   []int  `json:"shape"`
		Offsets [2]int `json:"data_offsets"`
	}
	var entries []entry
	for name, raw := range header {
		var e entry
		if err := json.Unmarshal(raw, &e); err != nil {
			t.Fatal(err)
		}
		size := 8
		for _, n := range e.Shape {
			size *= n
		}
		if e.Dtype != "F64" || e.Offsets[1]-e.Offsets[0] != size {
			t.Errorf("%s is %s", name, raw)
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.Offsets[0], b.Offsets[0]) })
	end := 0
	for _, e := range append(entries, entry{Offsets: [2]int{len(body)}}) {
		if e.Offsets[0] != end {
			t.Fatalf("the tensors leave a hole or overlap at byte %d", end)
		}
		end = e.Offsets[1]
	}
	var weights []byte
	for _, window := range slices.Concat(m.Members...) {
		weights = must(binary.Append(weights, binary.LittleEndian, window.Weights))
	}
	if first := string(header["member0.window0.network0.layer1.weight"]); !bytes.Equal(body, weights) || !strings.Contains(first, `"shape":[3,4]`) {
		t.Errorf("the weights are not in order, or the first tensor is wrong: %s", first)
	}
}

// TestVersion1 holds every release to a file that the first one wrote. Never regenerate its two files.
func TestVersion1(t *testing.T) { checkKept(t, "version1", NewPredictor[float64]) }

// TestKeptEnsemble does the same for three trained members, with their means and spreads.
func TestKeptEnsemble(t *testing.T) {
	m := checkKept(t, "ensemble", func(m *Model, names ...string) (*Predictor[float64], error) {
		return NewSpreadPredictor[float64](m, names[:len(names)/2]...)
	})
	if len(m.Members) != 3 || len(m.Members[0][0].Inner) != 1 {
		t.Errorf("it has %d members, and the inner values %v", len(m.Members), m.Members[0][0].Inner)
	}
}

func checkKept(t *testing.T, name string, compile func(*Model, ...string) (*Predictor[float64], error)) *Model {
	m := must(Load("testdata/" + name + ".safetensors"))
	rows := must(csv.NewReader(bytes.NewReader(must(os.ReadFile("testdata/" + name + ".csv")))).ReadAll())
	p := must(compile(m, rows[0][len(m.Axes):]...))
	if len(rows) != 7 {
		t.Fatalf("the table has %d rows", len(rows))
	}
	for _, row := range rows[1:] {
		var values []float64
		for _, cell := range row {
			values = append(values, must(strconv.ParseFloat(cell, 64)))
		}
		for i, got := range predict(p, values[:p.Inputs()]) {
			wantNear(t, got, values[p.Inputs()+i], 1e-13, "%s at %v", rows[0][p.Inputs()+i], row[:p.Inputs()])
		}
	}
	return m
}

func TestDamagedFiles(t *testing.T) {
	m := testModel()
	file, step := must(m.Encode()), 7
	if testing.Short() {
		step = 199
	}
	for i := 0; i < len(file); i += step {
		if _, err := Decode(file[:i]); err == nil {
			t.Fatalf("the first %d bytes are taken for a model", i)
		}
		// Go reads JSON keys in either case, so a few changes do no harm.
		damaged := slices.Clone(file)
		damaged[i] ^= 1 << (i % 8)
		if back, err := Decode(damaged); err == nil && !reflect.DeepEqual(back, m) {
			t.Fatalf("a change in byte %d gives another model", i)
		}
	}
}

func framed(header string, body ...byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), body)
}

// rewritten returns the file with another description, and the checksum to match.
func rewritten(file []byte, edit func(description string) string) []byte {
	raw, rest, err := splitSafetensors(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
	var meta metadata
	if err := errors.Join(err, json.Unmarshal(raw[metadataKey], &meta)); err != nil {
		panic(err)
	}
	meta.Model = edit(meta.Model)
	body := must(io.ReadAll(rest))
	meta.Digest = must(digest(meta.Model, bytes.NewReader(body)))
	raw[metadataKey] = must(json.Marshal(meta))
	return framed(string(must(json.Marshal(raw))), body...)
}

func TestBadFilesAreExplained(t *testing.T) {
	file := must(testModel().Encode())
	inHeader := func(pairs ...string) []byte {
		end := lengthBytes + binary.LittleEndian.Uint64(file)
		return framed(strings.NewReplacer(pairs...).Replace(string(file[lengthBytes:end])), file[end:]...)
	}
	described := func(old, replacement string) []byte {
		return rewritten(file, func(description string) string { return strings.Replace(description, old, replacement, 1) })
	}
	const first = `{"from":[0],"width":3,"activation":"sigmoid"}`
	const last = `{"from":[1],"width":1,"outputs":["p"]}`
	for _, c := range []struct {
		cause string
		file  []byte
	}{
		{"not a safetensors file", nil},
		{"not a safetensors file", []byte("t,x,y\n0,1,2\n")},
		{"cut short", file[:100]},
		{"cut short", file[:len(file)-1]},
		{"but holds", append(slices.Clone(file), 0)},
		{"checksum", append(slices.Clone(file[:len(file)-1]), file[len(file)-1]^1)},
		{"checksum", inHeader("psi", "phi")},
		{"header does not fit", slices.Concat(bytes.Repeat([]byte{0xff}, 8), file[8:])},
		{"header is damaged", framed("{]")},
		{"not a jetpinn model", framed("{}")},
		{"not a jetpinn model", inHeader(`"jetpinn"`, `"pt"`)},
		{"version 2, and this jetpinn reads up to 1: upgrade", inHeader(`"version":"1"`, `"version":"2"`)},
		{`damaged: its format version is "x"`, inHeader(`"version":"1"`, `"version":"x"`)},
		{"lacks the F64 tensor", inHeader("F64", "I64")},
		{"lacks the F64 tensor", inHeader("[3,4]", "[4,3]")},
		{"lacks the F64 tensor", inHeader("member0", "member1", "member1", "member0")},
		{"description is not valid", described("{", "[")},
		{"needs coordinates, fields and members", rewritten(file, func(string) string { return "{}" })},
		{"needs one window", described(`"members":[`, `"members":[[],`)},
		{"is repeated", described(`"fields":["u"`, `"fields":["u","u"`)},
		{`unknown name "phi"`, described("d(psi", "d(phi")},
		{"no usable expression for nu", described("0.01*exp(k)", "x")},
		{"only coordinates and parameters", described("cos(3", "nx*cos(3")},
		{"must read earlier nodes", described(first, `{"from":[1],"width":3}`)},
		{"must read earlier nodes", described(first, `{"from":[-1],"width":3}`)},
		{"must read earlier nodes", described(first, `{"width":3}`)},
		{"neither a dense layer", described(first, `{"from":[0],"width":1000000000}`)},
		{"neither a dense layer", described(first, `{"from":[0],"width":-3}`)},
		{"neither a dense layer", described("sigmoid", "relu")},
		{"neither a dense layer", described("[2,1]", "[2,0]")},
		{"neither a dense layer", described("[2,1]", "[2]")},
		{"bytes of weights, but holds", described(last, last+`,{"from":[1],"width":4096}`+strings.Repeat(`,{"from":[3],"width":4096}`, 100))},
		{"sums have more units", described(last, last+strings.Repeat(`,{"from":[1,1]}`, 100))},
		{"at most 1024 layers", described(last, last+strings.Repeat(`,{}`, MaxLayers))},
	} {
		wantRefused(t, c.file, c.cause)
	}
}

// wantRefused also demands that finding the cause takes little more memory than the file.
func wantRefused(t *testing.T, file []byte, cause string) {
	t.Helper()
	var err error
	used := allocatedBy(func() { _, err = Decode(file) })
	if wantError(t, err, cause); used > 4<<20+8*uint64(len(file)) {
		t.Errorf("%q took %d bytes to find in %d", cause, used, len(file))
	}
}

func TestOversizedFiles(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "model")
	if _, err := Load(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	_, err := Load(dir)
	wantError(t, err, "not a regular file")

	if err := os.WriteFile(path, []byte("text"), 0o666); err != nil {
		t.Fatal(err)
	}
	_, err = Load(path)
	wantError(t, err, path+": cannot read the model")
	if err := os.Truncate(path, MaxFileBytes+1); err != nil { // a sparse file
		t.Fatal(err)
	}
	_, err = Load(path)
	wantError(t, err, "the limit for a model")

	file := make([]byte, lengthBytes+maxHeaderBytes+1)
	binary.LittleEndian.PutUint64(file, maxHeaderBytes+1)
	file[lengthBytes] = '{'
	_, err = Decode(file)
	wantError(t, err, "too large")
}

func TestEncodeRefusesWhatCouldNotBeRead(t *testing.T) {
	for cause, spoil := range map[string]func(*Model){
		"its graph needs":      func(m *Model) { m.Members[0][1].Weights = nil },
		"out of order":         func(m *Model) { m.Members[0] = append(m.Members[0], m.Members[0][1]) },
		"several and time":     func(m *Model) { m.Axes = m.Axes[1:] },
		"not an identifier":    func(m *Model) { m.Definitions["a b"] = "1" },
		"no usable expression": func(m *Model) { delete(m.Members[0][0].Outputs, diff.Field("u")) },
		`unknown name "stray"`: func(m *Model) { m.Members[0][0].Outputs[diff.Field("u")] = diff.Variable("stray") },
	} {
		m, path := testModel(), filepath.Join(t.TempDir(), "model")
		spoil(m)
		wantError(t, m.Save(path), cause)
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%q left a file", cause)
		}
	}
}
