package cli

import (
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
)

const plane = `fields = ["u"]
equations = ["lap(u) = 0"]
domain = { x = [0, 1], y = [0, 2] }
conditions = { boundary = "u = x + 3*y" }
network = { hidden = [6] }
train = { iterations = 30 }
`

func TestPredict(t *testing.T) {
	workIn(t, map[string]string{"plane.toml": plane})
	runJSON(t, "plane.toml", "--out", ".")
	predict := func(t *testing.T, points string, flags ...string) (rows [][]string, stderr string) {
		t.Helper()
		write(t, "points.csv", points)
		stdout, stderr := jetpinn(t, ExitOK, append([]string{"predict", modelFile, "points.csv"}, flags...)...)
		rows, err := csv.NewReader(strings.NewReader(stdout)).ReadAll()
		must(t, err)
		return rows, stderr
	}
	number := func(t *testing.T, cell string) float64 {
		t.Helper()
		value, err := strconv.ParseFloat(cell, 64)
		must(t, err)
		return value
	}

	t.Run("every row, in order, to the last bit", func(t *testing.T) {
		const count = 36865 // several blocks, and one row over
		var text strings.Builder
		text.WriteString("site,y,x\n")
		var points []float64
		for i := range count {
			x, y := float64(i)/count, float64(i%7)/3
			points = append(points, x, y)
			fmt.Fprintf(&text, "north,%v,%v\n", y, x)
		}
		model, err := nn.Load(modelFile)
		must(t, err)
		predictor, err := nn.NewPredictor[float64](model)
		must(t, err)
		want := make([]float64, count)
		predictor.Predict(want, points)

		rows, stderr := predict(t, text.String())
		if len(rows) != 1+count || strings.Join(rows[0], ",") != "x,y,u" || stderr != "" {
			t.Fatalf("%d rows under %v; %s", len(rows)-1, rows[0], stderr)
		}
		for i, row := range rows[1:] {
			if number(t, row[0]) != points[2*i] || number(t, row[1]) != points[2*i+1] || number(t, row[2]) != want[i] {
				t.Fatalf("row %d is %v, want %v %v", i, row, points[2*i:2*i+2], want[i])
			}
		}
	})

	t.Run("expressions", func(t *testing.T) {
		rows, _ := predict(t, "x,y\n0.5,1\n", "--eval", "d(u, y)", "--eval", "-u_x")
		if len(rows[1]) != 4 || rows[0][2] != "d(u, y)" || math.Abs(number(t, rows[1][2])-3) > 0.05 || math.Abs(number(t, rows[1][3])+1) > 0.05 {
			t.Errorf("got %v, want slopes of 3 and -1", rows)
		}
	})

	t.Run("an ensemble's spread", func(t *testing.T) {
		model, err := nn.Load(modelFile)
		must(t, err)
		model.Fields, model.Members = []string{"u", "u_spread"}, nil
		for _, c := range []float64{1, 2, 3} {
			outputs := map[diff.Expr]diff.Expr{diff.Field("u"): diff.Scale(3*c, diff.Coordinate("x")), diff.Field("u_spread"): diff.Const(3)}
			model.Members = append(model.Members, []nn.Window{{Graph: nn.Graph{Outputs: outputs}}})
		}
		must(t, model.Save("ensemble.safetensors"))
		line := strings.Fields("predict ensemble.safetensors --grid x=0.5 --grid y=1")
		stdout, _ := jetpinn(t, ExitOK, line...)
		head, row, _ := strings.Cut(strings.TrimSpace(stdout), "\n")
		if head != "x,y,u,u_spread,spread(u),spread(u_spread)" {
			t.Fatalf("got %q", stdout)
		}
		for i, want := range []float64{0.5, 1, 3, 3, 1.5, 0} {
			if got := number(t, strings.Split(row, ",")[i]); math.Abs(got-want) > 1e-15 {
				t.Errorf("column %d is %v, want %v", i, got, want)
			}
		}
		for _, name := range []string{"spread.npz", "spread.vtk"} {
			jetpinn(t, ExitOK, append(line, "--out", name)...)
			wantText(t, read(t, name), "spread(u)", "spread(u_spread)")
		}
	})

	t.Run("missing and outside", func(t *testing.T) {
		rows, stderr := predict(t, "x,y,site\n0.5,,a\n,,b\n4,2,c\n", "--eval", "2*x")
		if got, want := fmt.Sprintf("%q", rows[1:]), `[["0.5" "" ""] ["" "" ""] ["4" "2" "8"]]`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		wantText(t, stderr, "1 of 3", "x = 4, y = 2", "extrapolates")
	})

	t.Run("a grid over a hole", func(t *testing.T) {
		model, err := nn.Load(modelFile)
		must(t, err)
		model.Domain = `domain = { x = [0, 1], y = [0, 2], shape = "box - disk(0.5, 1, 0.2)" }`
		must(t, model.Save("holed.safetensors"))
		line := strings.Fields("predict holed.safetensors --grid y=1 --grid x=3 --eval 2*x")
		stdout, stderr := jetpinn(t, ExitOK, line...)
		if wantText(t, stderr, "1 of 3", "x = 0.5, y = 1", "blank"); stdout != "x,y,2*x\n0,1,0\n0.5,1,\n1,1,2\n" {
			t.Errorf("got %q", stdout)
		}
		stdout, stderr = jetpinn(t, ExitOK, append(line, "--extrapolate", "--out", "new/u.csv")...)
		if wantText(t, stderr, "1 of 3", "u.csv"); stdout != "" || read(t, "new/u.csv") != "x,y,2*x\n0,1,0\n0.5,1,1\n1,1,2\n" {
			t.Errorf("printed %q, and wrote %q", stdout, read(t, "new/u.csv"))
		}
		wantEntries(t, "new", "u.csv")
	})

	t.Run("bad input", func(t *testing.T) {
		write(t, "good.csv", "x,y\n0,0\n")
		write(t, "short.csv", "x,z\n0,0\n")
		write(t, "text.csv", "x,y\n0,0\n0,high\n")
		write(t, "cut.safetensors", read(t, modelFile)[:100])
		for line, want := range map[string]string{
			"model.safetensors absent.csv":              "absent.csv",
			"model.safetensors short.csv":               `no column "y"`,
			"model.safetensors text.csv":                "text.csv:3",
			"model.safetensors good.csv --eval w":       "--eval",
			"model.safetensors good.csv --eval (u":      "--eval",
			"model.safetensors good.csv --eval nx":      "--eval",
			"model.safetensors good.csv --eval":         "expected an expression",
			"model.safetensors":                         "--grid",
			"model.safetensors good.csv --grid x=3":     "either",
			"model.safetensors --grid x=3":              "y is missing",
			"model.safetensors good.csv --out u.xls":    ".vtk",
			"model.safetensors good.csv --out good.csv": "file of points",
			"absent.safetensors good.csv":               "absent.safetensors",
			"cut.safetensors good.csv":                  "cut.safetensors",
			"good.csv model.safetensors --eval u_x":     "good.csv",
		} {
			stdout, stderr := jetpinn(t, ExitBadInput, strings.Fields("predict "+line)...)
			if wantText(t, stderr, want); stdout != "" {
				t.Errorf("%s printed %q", line, stdout)
			}
		}
	})
}
