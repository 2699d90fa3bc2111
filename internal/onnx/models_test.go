package onnx

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// A subject is a model with the expressions to export, and a column of points for each coordinate.
type subject struct {
	name        string
	model       *nn.Model
	expressions []string
	points      [][]float64
}

const heat = `fields = ["u", "v"]
equations = ["u_t = u_xx", "v = u"]
domain = { t = [0, 3], x = [100, 140] }
conditions = { "t = 0" = "u = 300 + x" }
`

// subjects covers what the solver can build, and then what only a program can.
func subjects(t *testing.T) []subject {
	derivatives := []string{"u", "v", "u_t", "v_xt", "u_xxxx"}
	all := []subject{
		solved(t, "default", heat+`network = { hidden = [5, 4] }`, "sin"),
		solved(t, "residual", heat+`network = { kind = "residual", hidden = [4, 3], paths = [1, 2], activation = "swish" }`, `"from":[`, derivatives...),
		solved(t, "multihead", heat+`network = { kind = "multihead", hidden = [4], heads = [["v"], ["u"]], head_hidden = [3] }`, `"outputs":["v"]`, derivatives...),
		solved(t, "features", heat+`network = { hidden = [4], features = ["sin(x/7)", "t^2"] }`, "t^2", derivatives...),
		solved(t, "networks", heat+`networks = { a = { fields = ["v"], hidden = [3] }, b = { fields = ["u"], hidden = [2] } }`, `"name":"b"`, derivatives...),
		solved(t, "periodic", strings.Replace(heat, "140] }", `140], periodic = ["x"] }`, 1)+`network = { hidden = [4] }`, "cos(", derivatives...),
		solved(t, "cycle", heat+`network = { hidden = [4], cycle = true }
data = [{ file = "rows.csv" }]`, `"parameters"`, derivatives...),
		solved(t, "polar", `fields = ["u"]
equations = ["lap(u) = k"]
unknowns = { k = { start = 2, min = 1, max = 5 }, c = { start = 3 } }
domain = { x = [0, 1], y = [0, 1], shape = "box - disk(0.4, 0.5, 0.05)" }
conditions = { boundary = "u = c*y" }
output = { u = "x*(1 - x)*u + 1" }
network = { hidden = [4] }`, "log(", "u", "lap(u) - k", "c"),
		flow("one", 1, 1), flow("windows", 1, 3), flow("ensemble", 3, 2), flow("derivatives", 2, 2, "v_x - u_y", "nu*lap(u)", "u", "u"),
	}
	for _, activation := range []string{"sigmoid", "swish", "tanh", "sin"} {
		all = append(all, solved(t, activation, heat+fmt.Sprintf("network = { hidden = [4, 3], activation = %q }", activation), activation, derivatives...))
	}
	return append(all, functions())
}

// solved takes a step on a problem, and then moves the weights so that all of them count. The model's file must hold the mark.
func solved(t *testing.T, name, text, mark string, expressions ...string) subject {
	rows := []byte("t,x,u\n")
	for i := range 30 {
		rows = fmt.Appendf(rows, "%v,120,%v\n", float64(i)/10, math.Sin(float64(i)/2))
	}
	p := must(problem.Parse(name, []byte(text), fstest.MapFS{"rows.csv": {Data: rows}}, "train.optimizer=adam", "train.iterations=1"))
	m, random := must(solvers.Solve(t.Context(), p, solvers.Options{Threads: 1})).Model, rand.New(rand.NewPCG(1, 2))
	for i := range m.Members[0][0].Weights {
		m.Members[0][0].Weights[i] += random.Float64() - 0.5
	}
	if !strings.Contains(strings.ReplaceAll(string(must(m.Encode())), `\"`, `"`), mark) {
		t.Errorf("the model %s lacks %s", name, mark)
	}
	return subject{name, m, expressions, scattered(m, random)}
}

// scattered returns points that a float32 holds exactly.
func scattered(m *nn.Model, random *rand.Rand) (columns [][]float64) {
	for _, axis := range m.Axes {
		column := make([]float64, 37)
		for i := range column {
			column[i] = float64(float32(axis.Min + random.Float64()*(axis.Max-axis.Min)))
		}
		columns = append(columns, column)
	}
	return columns
}

// flow has the velocity of a stream function, a constant field, an unknown, and fields with the names that the file would use.
func flow(name string, members, windows int, expressions ...string) subject {
	m := &nn.Model{
		Axes:   []diff.Axis{{Name: "t", Max: 3}, {Name: "x", Max: 1, Space: true}, {Name: "y", Min: -1, Max: 1, Space: true}},
		Fields: []string{"u", "v", "points", "v2", "ρ"}, Unknowns: []string{"nu"}, Members: make([][]nn.Window, members),
	}
	scope, random := diff.Scope{Axes: m.Axes, Fields: []string{"psi", "p"}, Variables: []string{"k"}}, rand.New(rand.NewPCG(3, 4))
	parse := func(text string) diff.Expr { return must(scope.Parse(text)) }
	network := nn.Network{Inputs: []diff.Expr{parse("cos(k*t)"), parse("2*x - 1"), parse("y"), parse("k")}}
	network.Output(network.Dense(0, "tanh", 5, 4), "psi", "p")
	graph := nn.Graph{Networks: []nn.Network{network}, Parameters: []string{"k"}, Outputs: map[diff.Expr]diff.Expr{
		diff.Field("u"): parse("d((1 - y^2)*psi, y)"), diff.Field("v"): parse("-d((1 - y^2)*psi, x)"), diff.Field("points"): parse("1e-25*p"),
		diff.Field("v2"): parse("1e-25*p"), diff.Field("ρ"): parse("1000"), diff.Variable("nu"): parse("exp(k)"),
	}}
	for i := range members * windows {
		w := nn.Window{From: float64(i % windows), Graph: graph, Weights: make([]float64, graph.Size())}
		for j := range w.Weights {
			w.Weights[j] = 2*random.Float64() - 1
		}
		m.Members[i/windows] = append(m.Members[i/windows], w)
	}
	points := scattered(m, random)
	copy(points[0], []float64{1, 2, -1, 4, math.NaN()}) // where windows start, and beyond both ends
	return subject{name, m, expressions, points}
}

// functions has every function of the expression language, on both sides of each branch that a formula takes.
func functions() subject {
	x, y := diff.Coordinate("x"), diff.Coordinate("y")
	m := &nn.Model{
		Axes: []diff.Axis{{Name: "x"}, {Name: "y"}}, Fields: []string{"u"},
		Members: [][]nn.Window{{{Graph: nn.Graph{Outputs: map[diff.Expr]diff.Expr{diff.Field("u"): diff.Mul(x, y)}}}}},
	}
	values, points := []float64{0, 0x1p-30, 0.125, 0.875, 1, 1.25, 2.5, 4.125, 5.875, 6.125, 30, math.NaN()}, make([][]float64, 2)
	for _, a := range values {
		for _, b := range values {
			points[0], points[1] = append(points[0], a, -a, a, -a), append(points[1], b, b, -b, -b)
		}
	}
	return subject{"functions", m, []string{
		"sin(x)", "cos(x)", "cos(1024*x)", "tan(x)", "exp(x)", "log(x)", "sqrt(x)", "abs(x)", "tanh(x)", "sinh(x)", "cosh(x)", "atan(x)", "erf(x)",
		"atan2(y, x)", "atan2(-y, 2)", "atan2(1, x)", "min(x, y)", "max(x, 1)", "x/y", "1/x", "x^3", "x^-1.5", "x^0.3", "2^x", "abs(x)^(y/4)", "bar(u)", "pi",
		"if(x < y, 1, 2)", "if(0 <= x < 2, sqrt(x), y)", "if(x >= 1, log(x), 0)", "d(erf(x)*atan(x) + abs(x), x)", "1.000000001*x", "1e-60 + abs(x)",
	}, points}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
