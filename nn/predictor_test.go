package nn

import (
	"fmt"
	"math"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// testModel has two members of two windows, each with two networks, a trained frequency, a periodic input and an unknown.
func testModel() *Model {
	m := &Model{
		Title: "Two <members>, \"two\" windows", Axes: testAxes, Fields: []string{"u", "p"}, Unknowns: []string{"nu"},
		Definitions: map[string]string{"flux": "-nu*u_x"},
	}
	random := seeded(3)
	for member, from := range []float64{0.25, -0.5} {
		flow := Network{Name: "flow", Inputs: parse("cos((1 + w)*t)", "cos(pi*x)", "sin(pi*x)", "y/3")}
		stem := flow.Dense(0, activations[member], 3)
		flow.Output(flow.Sum(flow.Dense(stem, "sin", 3), stem), "psi")
		pressure := Network{Name: "pressure", Inputs: parse("t - 1", "y")}
		pressure.Output(pressure.Dense(0, "tanh", 2), "p")
		outputs := parse("3*psi_y + k", "y*p - 0.1", "0.01*exp(k)")
		g := Graph{
			Networks: []Network{flow, pressure}, Parameters: []string{"k", "w"},
			Outputs: map[diff.Expr]diff.Expr{diff.Field("u"): outputs[0], diff.Field("p"): outputs[1], diff.Variable("nu"): outputs[2]},
		}
		m.Members = append(m.Members, []Window{{0, g, randomWeights(&g, random)}, {from, g, randomWeights(&g, random)}})
	}
	return m
}

var testExpressions = []string{"u", "p", "nu", "flux", "lap(u)", "bar(p_t)*u"}

// expected works out testExpressions for a testModel, as the mean of its members.
func expected(m *Model, at []float64) []float64 {
	mean := make([]float64, len(testExpressions))
	for _, member := range m.Members {
		window := member[0]
		if at[0] >= member[1].From {
			window = member[1]
		}
		k, w := window.Weights[len(window.Weights)-2], window.Weights[len(window.Weights)-1]
		field := func(name, along string) float64 {
			return derivative(func(t, x, y dual) dual {
				outputs, angle := map[string]dual{}, dual{}.plus(math.Pi, x)
				rest := forward(outputs, window.Networks[0].Layers, window.Weights, dual{}.plus(1+w, t).cos(), angle.cos(), angle.sin(), dual{}.plus(1.0/3, y))
				forward(outputs, window.Networks[1].Layers, rest, t.plus(-1, number(1)), y)
				return outputs[name]
			}, at, along)
		}
		u, nu := 3*field("psi", "y")+k, 0.01*math.Exp(k)
		for i, value := range []float64{
			u, at[2]*field("p", "") - 0.1, nu, -nu * 3 * field("psi", "xy"), 3 * (field("psi", "xxy") + field("psi", "yyy")), at[2] * field("p", "t") * u,
		} {
			mean[i] += value / float64(len(m.Members))
		}
	}
	return mean
}

func predict[T kernels.Float](p *Predictor[T], points []T) []T {
	results := slices.Repeat([]T{7}, len(points)/p.Inputs()*p.Outputs())
	p.Predict(results, points)
	return results
}

// wantSame demands the same bits of two routes. The portable MatMul adds its bias first, so there they may round differently.
func wantSame[T kernels.Float](t *testing.T, got, want []T, portableTolerance float64, what string) {
	t.Helper()
	if kernels.Active() != kernels.Generic {
		portableTolerance = 0
	}
	for i := range want {
		wantNear(t, float64(got[i]), float64(want[i]), portableTolerance, "%T: %s: result %d", got, what, i)
	}
}

func TestPredictor(t *testing.T) {
	checkPredictor[float64](t, 1e-13)
	checkPredictor[float32](t, 1e-5)
}

func checkPredictor[T kernels.Float](t *testing.T, tolerance float64) {
	m, lanes, outputs := testModel(), kernels.Lanes[T](), len(testExpressions)
	p := must(NewPredictor[T](m, testExpressions...))
	points := uniform(seeded(4), 3*(2*lanes+1))
	// Where a window starts, and beyond both ends of time.
	points[0], points[3], points[6], points[9] = 0.25, -0.5, -3, 5
	all := predict(p, converted[T](points))
	for _, i := range []int{0, 1, 2, 3, 4, lanes - 1, lanes, 2 * lanes} {
		for j, want := range expected(m, points[3*i:]) {
			wantNear(t, float64(all[i*outputs+j]), want, tolerance, "%T: %s at point %d", all, testExpressions[j], i)
		}
	}
	for n := range 2 * lanes {
		wantSame(t, predict(p, converted[T](points[3:3+3*n])), all[outputs:][:n*outputs], tolerance, fmt.Sprint("a batch of ", n))
	}

	spoilt := converted[T](points)
	spoilt[0] = T(math.NaN())
	got := predict(p, spoilt)
	if !math.IsNaN(float64(got[0])) {
		t.Errorf("%T: a time of NaN gives %v", all, got[0])
	}
	wantNear(t, float64(got[2]), expected(m, []float64{5, 0, 0})[2], tolerance, "%T: nu at a time of NaN", all)
	// Package math finishes the sines of a tile that holds a NaN, so its other points may round differently.
	for i := outputs; i < len(all); i++ {
		wantNear(t, float64(got[i]), float64(all[i]), tolerance, "%T: result %d, beside a NaN,", all, i)
	}
}

func TestPredictColumns(t *testing.T) {
	const n = 300
	p, random := must(NewPredictor[float64](testModel())), seeded(5)
	columns := [][]float64{uniform(random, n), uniform(random, n), uniform(random, n)}
	got := p.PredictColumns(columns)
	for _, i := range []int{0, 255, 256, n - 1} {
		want := predict(p, []float64{columns[0][i], columns[1][i], columns[2][i]})
		wantSame(t, []float64{got[0][i], got[1][i]}, want, 1e-13, fmt.Sprint("point ", i))
	}
}

func TestUnknown(t *testing.T) {
	m := testModel()
	got, _ := m.Unknown("nu")
	wantNear(t, got, expected(m, []float64{2, 0, 0})[2], 1e-16, "nu")
	if _, ok := m.Unknown("k"); ok {
		t.Error("a parameter is taken for an unknown")
	}
}

func TestPredictorRefuses(t *testing.T) {
	for text, cause := range map[string]string{"psi": "unknown name", "dn(u)": "no normal", "u_xxxx": "beyond order 4", "(u": "bracket"} {
		_, err := NewPredictor[float64](testModel(), text)
		wantError(t, err, cause)
	}
	defer func() {
		if recover() == nil {
			t.Error("Predict took too few results")
		}
	}()
	must(NewPredictor[float64](testModel())).Predict(make([]float64, 1), make([]float64, 3))
}

func TestPredictAllocatesNothing(t *testing.T) {
	p := must(NewPredictor[float32](testModel(), testExpressions...))
	points := converted[float32](uniform(seeded(6), 3*70))
	results := predict(p, points)
	if n := testing.AllocsPerRun(3, func() {
		runtime.GC()
		var result [6]float32
		p.Predict(result[:], []float32{1, 0, 0})
		p.Predict(results, points)
		p.PredictParallel(results, points, 0)
	}); n != 0 {
		t.Errorf("small calls allocate %v times", n)
	}
}

func TestPredictFromManyGoroutines(t *testing.T) {
	p := must(NewPredictor[float64](testModel(), "u", "p_t"))
	var callers sync.WaitGroup
	start := make(chan struct{})
	for caller := range 16 {
		points := uniform(seeded(uint64(caller)), 3*(1+caller*caller/4))
		want := predict(p, points)
		callers.Go(func() {
			<-start
			for range 200 {
				if !slices.Equal(predict(p, points), want) {
					t.Errorf("caller %d got other results", caller)
					return
				}
			}
		})
	}
	close(start)
	callers.Wait()
}

func TestOverlappingCallsGetTheirOwnWorkspaces(t *testing.T) {
	p := must(NewPredictor[float64](testModel()))
	distinct := map[*workspace[float64]]bool{}
	for range 2 {
		held := []*workspace[float64]{p.workspaces.acquire(), p.workspaces.acquire(), p.workspaces.acquire()}
		for _, work := range held {
			distinct[work] = true
			work.release()
		}
		if len(distinct) != len(held) {
			t.Fatalf("%d calls at a time have used %d workspaces", len(held), len(distinct))
		}
	}
}

func TestPredictParallel(t *testing.T) {
	for _, m := range []*Model{testModel(), narrowModel()} {
		p := must(NewPredictor[float64](m))
		threshold := 2 * chunksPerWorker * p.chunk()
		points := uniform(seeded(9), p.Inputs()*(2*threshold+1))
		want := predict(p, points)
		for workers, n := range []int{threshold, threshold + 1, threshold - 1, 2*threshold + 1} {
			got := slices.Repeat([]float64{7}, n*p.Outputs())
			p.PredictParallel(got, points[:n*p.Inputs()], workers)
			wantSame(t, got, want[:len(got)], 1e-13, fmt.Sprint(n, " points on ", workers, " workers"))
		}
	}
}

func TestEmbeddingLinksLittle(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	const ours = "github.com/jetpinn/jetpinn/"
	allowed := []string{
		ours + "nn", ours + "diff", ours + "kernels", ours + "asm", ours + "internal/safefile", ours + "internal/phase",
		"golang.org/x/sys/cpu", "github.com/agnivade/levenshtein", "golang.org/x/text/unicode/norm", "golang.org/x/text/transform",
	}
	list := must(exec.Command("go", "list", "-deps", "-f", `{{if or (not .Standard) (eq .ImportPath "flag" "image")}}{{.ImportPath}}{{end}}`, ".").Output())
	imports := strings.Fields(string(list))
	if !slices.Contains(imports, ours+"kernels") {
		t.Fatalf("go list gave %v", imports)
	}
	for _, path := range imports {
		if !slices.Contains(allowed, path) {
			t.Errorf("nn brings in %s, and must bring no TOML, plotting or command-line code", path)
		}
	}
}
