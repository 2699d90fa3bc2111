package onnx

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
)

// A job is for testdata/run.py: an ONNX file to run or, if there is a Page, a model file and the Place of a network in it.
type job struct {
	File, Page string
	Place      []int
	Columns    [][]string

	name  string
	check func(*testing.T, answer)
}

type answer struct {
	Input    string
	Metadata map[string]string
	Names    []string
	Columns  [][]string
}

func TestInPython(t *testing.T) {
	python := os.Getenv("JETPINN_PYTHON")
	if python == "" {
		t.Skip("JETPINN_PYTHON does not name a Python with numpy, onnx, onnxruntime and safetensors")
	}
	var jobs []job
	for _, s := range subjects(t) {
		jobs = slices.Concat(jobs, []job{exportJob(t, s, false), exportJob(t, s, true)}, readerJobs(t, s))
	}
	command := exec.CommandContext(t.Context(), python, "testdata/run.py")
	command.Stdin, command.Stderr = bytes.NewReader(must(json.Marshal(jobs))), t.Output()
	printed, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var answers []answer
	if err := json.Unmarshal(printed, &answers); err != nil || len(answers) != len(jobs) {
		t.Fatalf("%d answers to %d jobs: %v", len(answers), len(jobs), err)
	}
	for i, j := range jobs {
		t.Run(j.name, func(t *testing.T) { j.check(t, answers[i]) })
	}
}

func exportJob(t *testing.T, s subject, single bool) job {
	// Roundings of the largest value, allowed for a few layers and derivatives up to the fourth.
	const roundings = 256
	element, epsilon := "double", 0x1p-52
	if single {
		element, epsilon = "float", 0x1p-23
	}
	path := filepath.Join(t.TempDir(), "model.onnx")
	if err := os.WriteFile(path, must(Encode(s.model, Options{s.expressions, single})), 0o666); err != nil {
		t.Fatal(err)
	}
	return job{File: path, Columns: spelt(s.points), name: s.name + "/" + element, check: func(t *testing.T, got answer) {
		names, compile, input := slices.Compact(slices.Clone(s.expressions)), nn.NewPredictor[float64], "points"
		if names == nil {
			names = s.model.Fields
		}
		if slices.Contains(names, input) {
			input += "_"
		}
		if len(s.model.Members) > 1 {
			compile = nn.NewSpreadPredictor[float64]
		}
		means, want := len(names), must(compile(s.model, names...)).PredictColumns(s.points)
		for _, name := range names[:len(want)-means] {
			names = append(slices.Clip(names), "spread("+name+")")
		}
		if wanted := fmt.Sprintf("%s tensor(%s) ['N', %d]", input, element, len(s.points)); got.Input != wanted || !slices.Equal(got.Names, names) {
			t.Fatalf("the file takes %s and gives %q, want %s and %q", got.Input, got.Names, wanted, names)
		}
		checkMetadata(t, got.Metadata, s.model)
		for i, name := range names {
			if s.name == "functions" {
				compareEach(t, name, got.Columns[i], want[i], s.points, epsilon)
			} else { // A spread is as good as the values that it comes from.
				compare(t, name, got.Columns[i], want[i], roundings*epsilon*largest(want[i], want[i%means]))
			}
		}
	}}
}

func checkMetadata(t *testing.T, got map[string]string, m *nn.Model) {
	unknowns := map[string]float64{}
	for _, name := range m.Unknowns {
		unknowns[name], _ = m.Unknown(name)
	}
	var ranges [][]float64
	for _, axis := range m.Axes {
		ranges = append(ranges, []float64{axis.Min, axis.Max})
	}
	for key, want := range map[string]any{"coordinates": m.Coordinates(), "ranges": ranges, "unknowns": unknowns, "members": len(m.Members)} {
		if got[key] != string(must(json.Marshal(want))) {
			t.Errorf("the metadata's %s is %s, want %v", key, got[key], want)
		}
	}
}

// readerJobs has the manual's reader run each network of the last window of the last member.
func readerJobs(t *testing.T, s subject) (jobs []job) {
	path := filepath.Join(t.TempDir(), "model.safetensors")
	if err := s.model.Save(path); err != nil {
		t.Fatal(err)
	}
	member := len(s.model.Members) - 1
	window := len(s.model.Members[member]) - 1
	bare := *s.model
	bare.Members = [][]nn.Window{{s.model.Members[member][window]}}
	bare.Members[0][0].Outputs = nil // so that a name is the network's own output
	for i, network := range must(bare.Expand())[0][0].Networks {
		inputs := diff.Tabulate(diff.Coordinates(bare.Coordinates()), s.points, len(s.points[0]), network.Inputs...)
		check := func(t *testing.T, got answer) {
			if !slices.Equal(got.Names, network.Outputs()) {
				t.Fatalf("the reader gives %q", got.Names)
			}
			for j, name := range got.Names {
				want := must(nn.CompilePredictor[float64](&bare, diff.Field(name))).PredictColumns(s.points)[0]
				compare(t, name, got.Columns[j], want, 1e-14*max(1, largest(want)))
			}
		}
		jobs = append(jobs, job{path, "../../docs/models.md", []int{member, window, i}, spelt(inputs), s.name + "/reader", check})
	}
	return jobs
}

func spelt(columns [][]float64) [][]string {
	texts := make([][]string, len(columns))
	for i, column := range columns {
		for _, value := range column {
			texts[i] = append(texts[i], fmt.Sprint(value))
		}
	}
	return texts
}

func largest(columns ...[]float64) (size float64) {
	for _, value := range slices.Concat(columns...) {
		if math.Abs(value) > size {
			size = math.Abs(value)
		}
	}
	return size
}

func near(text string, want, tolerance float64) bool {
	got := must(strconv.ParseFloat(text, 64))
	return got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= tolerance && !math.IsInf(want, 0)
}

func compare(t *testing.T, name string, got []string, want []float64, tolerance float64) {
	t.Helper()
	for i := range want {
		if !near(got[i], want[i], tolerance) {
			t.Errorf("%s at point %d is %s, want %v ± %.1g", name, i, got[i], want[i], tolerance)
			return
		}
	}
}

// compareEach holds a function to a few roundings of each value. Sines and cosines are held to roundings of 1,
// and so is everything in float32, where a runtime's functions are its own approximations.
func compareEach(t *testing.T, name string, got []string, want []float64, points [][]float64, epsilon float64) {
	t.Helper()
	const roundings = 16
	for i, value := range want {
		if epsilon > 0x1p-52 {
			value = float64(float32(value)) // which may overflow
		}
		size := math.Abs(value)
		if epsilon > 0x1p-52 || slices.Contains([]string{"sin", "cos", "d(e"}, name[:min(3, len(name))]) {
			size = max(size, 1)
		}
		if !near(got[i], value, roundings*epsilon*size) {
			t.Errorf("%s at (%v, %v) is %s, want %v", name, points[0][i], points[1][i], got[i], value)
			return
		}
	}
}
