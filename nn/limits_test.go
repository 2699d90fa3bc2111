package nn

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
)

func numbered(format string, n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprintf(format, i)
	}
	return texts
}

// describing returns a file with a right checksum and no weights, in which that many members give u.
func describing(u string, members int, edit func(*storedModel)) []byte {
	window := storedWindow{Outputs: map[string]string{"u": u}}
	stored := storedModel{Axes: testAxes, Fields: []string{"u"}, Members: slices.Repeat([][]storedWindow{{window}}, members)}
	if edit != nil {
		edit(&stored)
	}
	return rewritten(must(lineModel(1).Encode()), func(string) string { return string(must(json.Marshal(stored))) })
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestHugeDescriptionsAreRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("builds files of megabytes")
	}
	long := strings.Join(numbered("sin(x+%d)", 5000), "*")
	withNetworks := func(networks ...storedNetwork) []byte {
		return describing("x", 1, func(s *storedModel) { s.Members[0][0].Networks = networks })
	}
	wide := storedNetwork{Inputs: slices.Repeat([]string{"x"}, MaxWidth), Layers: []Layer{{From: []int{0}, Width: MaxWidth}}}
	empties := rewritten(must(lineModel(1).Encode()), func(string) string { return `{"members":[[` + strings.Repeat("{},", maxItems+1) + "{}]]}" })
	escaped := strings.ReplaceAll(string(empties[lengthBytes:]), "{},", `{}\u002c`)
	for _, c := range []struct {
		cause string
		file  []byte
	}{
		{"more than 500000 items", empties},
		{"more than 500000 items", framed(escaped)},
		{"more than 200000 operators", describing(long, 30, nil)},
		{"more than 200000 operators", describing("x_"+strings.Repeat("x", 90_000), 5, nil)},
		{"longer than 100000 bytes", describing(long+"+"+long, 1, nil)},
		{"nested more than 200 deep", describing(strings.Repeat("(", 40_000)+"x"+strings.Repeat(")", 40_000), 1, nil)},
		{"takes a derivative", describing("d("+long+", x)", 1, nil)},
		{"takes a derivative", describing("2*lap\n(x^9)", 1, nil)},
		{"not ASCII", describing("lap（x^9)", 1, nil)},
		{"16 coordinates", describing("x", 1, func(s *storedModel) { s.Axes = make([]diff.Axis, maxAxes+1) })},
		{"2048 names", describing("x", 1, func(s *storedModel) { s.Fields = numbered("u%d", maxNames) })},
		{"256 bytes", describing("x", 1, func(s *storedModel) { s.Members[0][0].Parameters = []string{strings.Repeat("k", 257)} })},
		{"5000 windows", describing("x", maxWindows+1, nil)},
		{"256 networks", withNetworks(make([]storedNetwork, maxNetworks+1)...)},
		{"bytes of weights, but holds 0", withNetworks(wide, wide, wide)},
	} {
		wantRefused(t, c.file, c.cause)
	}
}

func TestThousandsOfMembers(t *testing.T) {
	members := 2000
	if testing.Short() {
		members = 20
	}
	got := predict(must(NewSpreadPredictor[float64](must(Decode(describing("3*x", members, nil))))), []float64{0, 1, 0})
	wantNear(t, got[0], 3, 1e-12, "the mean")
	wantNear(t, got[1], 0, 1e-12, "the spread")
}

func TestDerivativesOfAnyNameAreKept(t *testing.T) {
	for _, name := range []string{"ψ₁", "d", "wind", "flap"} {
		if text := "2*" + name + "*(x + " + spell(diff.Field(name, "x", "y")) + ")"; differentiatesExpression(text) {
			t.Errorf("%s is refused", text)
		}
	}
}

// oneNetwork returns a model whose field u is an expression of a network's output p.
func oneNetwork(u, input diff.Expr, width, members int) *Model {
	network := Network{Inputs: []diff.Expr{input}}
	network.Output(network.Dense(0, "tanh", width), "p")
	graph := Graph{Networks: []Network{network}, Outputs: map[diff.Expr]diff.Expr{diff.Field("u"): u}}
	window := Window{Graph: graph, Weights: make([]float64, graph.Size())}
	return &Model{Axes: testAxes, Fields: []string{"u"}, Members: slices.Repeat([][]Window{{window}}, members)}
}

func TestHugePredictionsAreRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("works up to the limits")
	}
	long, high := parse(strings.Join(numbered("sin(x*y+%d*t)", 3000), "*"))[0], diff.Field("p", "t", "x", "x", "y")
	for cause, m := range map[string]*Model{
		"too large to compile": oneNetwork(high, long, 1, 1),
		"too much memory":      oneNetwork(high, diff.Coordinate("x"), MaxWidth, 20),
	} {
		if used := allocatedBy(func() {
			_, err := NewPredictor[float64](m)
			wantError(t, err, cause)
		}); used > 512<<20 {
			t.Errorf("%q took %d bytes to find", cause, used)
		}
	}
	_, err := NewPredictor[float64](oneNetwork(long, diff.Coordinate("x"), 1, 100), "u_txxy")
	wantError(t, err, "too large to compile")
}
