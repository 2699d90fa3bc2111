package problem

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jetpinn/jetpinn/internal/geom"
)

const plate = `fields = ["u", "v"]
equations = [
  "lap(u) = k*v", # a comment
  "v = source",
]

[constants]
source = "sin(pi*x)"
radius = 0.25

[unknowns]
k = { start = 0.05, min = 0 }

[domain]
y = [0, 1]
x = [0, "8*radius"]
shape = "box - hole"

[shapes]
hole = "disk(1, 0.5, radius)"

[conditions]
rest = "dn(u) = 0"
hole = ["u = 1", "v = 0"]
"x = 0, 0.25 < y < 0.75" = "u = 0"
`

func compile(text string, files fstest.MapFS, overrides ...string) (*System, error) {
	p, err := Parse("p.toml", []byte(text), files, overrides...)
	if err != nil {
		return nil, err
	}
	return p.Compile(context.Background(), Options{})
}

func mustCompile(t *testing.T, text string, files fstest.MapFS, overrides ...string) *System {
	t.Helper()
	system, err := compile(text, files, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return system
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func refused(t *testing.T, err error, where, cause string) {
	t.Helper()
	if !errors.As(err, new(*Error)) || !strings.HasPrefix(err.Error(), where+": ") || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v\nwant %s: ...%s", err, where, cause)
	}
}

func TestOrderNamesAndWeights(t *testing.T) {
	text := plate + "[weights]\nhole = 3\n'hole.2' = 5\nequations = 2\n[networks.small]\nfields = ['v']\n"
	for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		s := mustCompile(t, text, nil)
		var names []string
		var weights []float64
		for _, term := range slices.Concat(s.Equations, s.Conditions) {
			for _, relation := range term.Relations {
				names, weights = append(names, relation.Name), append(weights, relation.Weight)
			}
		}
		same(t, "names", names, []string{"equation.1", "equation.2", "rest.1", "hole.1", "hole.2", "x = 0, 0.25 < y < 0.75"})
		same(t, "weights", weights, []float64{2, 2, 1, 3, 5, 1})
		same(t, "the second coordinate", []any{s.Coordinates[1].Name, s.Coordinates[1].Max}, []any{"x", 2.0})
		same(t, "unknowns", s.Unknowns, []Parameter{{Name: "k", Start: 0.05, Max: math.Inf(1)}})
		same(t, "networks", [][]string{s.Networks[0].Fields, s.Networks[1].Fields}, [][]string{{"u"}, {"v"}})
		same(t, "warnings", s.Warnings, nil)
	}
}

func TestPlacesHaveTheirMeasures(t *testing.T) {
	for place, want := range map[string]float64{
		"boundary": 6 + math.Pi/2, "box": 6, "hole, y > 0.5": math.Pi / 4, "y = 0 | y = 1": 4, "x = 2, y ≤ 0.5 | y = 0": 2.5,
		"2*radius = y": 1.5, "1 - x > 0.5": 0.5, "domain, x >= 1.5": 0.5, "inside(disk(0, 0, 0.5))": math.Pi / 16,
		"x + y < 0.5": 0.125, "y = 2*x": math.Sqrt(1.25), "x = 0, y = 0 | x = 2, y = 1": 2, "rest, x = 0": 0.5, "boundary, inside(box - rect(0, 0, 1.5, 1))": 2,
	} {
		s := mustCompile(t, strings.Replace(plate, "rest =", "#", 1)+`"`+place+`" = "v = 0"`, nil)
		if got := s.Conditions[len(s.Conditions)-1].Region.Measure(); math.Abs(got-want) > 0.02*want {
			t.Errorf("%s has the measure %g, want %g", place, got, want)
		}
	}
}

func TestSamplingACurvedPlaceAllocatesNothing(t *testing.T) {
	region := mustCompile(t, plate, nil, `conditions={"x^2 + y^2 < 0.5" = "u = v"}`).Conditions[0].Region
	sampler := region.NewSampler(geom.LowDiscrepancy)
	same(t, "allocations", testing.AllocsPerRun(5, func() { sampler.Sample(64, 1) }), 0)
}

func TestMistakesHaveALineAndACause(t *testing.T) {
	for _, c := range []struct{ old, with, line, cause string }{
		{"equations =", "equatons =", "2", `did you mean "equations"`},
		{`"v = source"`, `"v = sorce"`, "4", `did you mean "source"`},
		{`"v = source"`, `"v = (source"`, "4", "unbalanced bracket"},
		{`"v = source"`, `"x = source"`, "4", "no field or unknown"},
		{`"v = source"`, `"v = nx"`, "4", "has none"},
		{`"v = source"`, `"v_xxxxx = 0"`, "4", "order 4"},
		{`"v = source"`, `"d(if(x < 1, 1, 9)*v_x, x) = 0"`, "4", "jumps"},
		{`"v = source"`, `3`, "4", "text in quotes"},
		{`"v"]`, `"sin"]`, "1", "reserved"},
		{`"v"]`, `"x"]`, "1", "declared twice"},
		{`"v"]`, `"v 2"]`, "1", "cannot name a field"},
		{"sin(pi*x)", "2x", "8", "2*x"},
		{"sin(pi*x)", "1 + source", "8", "cycle"},
		{"radius = 0.25", "radius = nan", "9", "finite"},
		{"radius = 0.25", "radius = 0.25\nidle = '1 +'", "10", "expression ends"},
		{"radius = 0.25", "radius = 0.25\nradius = 1", "10", "already"},
		{"radius = 0.25", "radius = 2*pi", "9", "go in quotes"},
		{"start = 0.05", "strat = 0.05", "12", `did you mean "start"`},
		{"start = 0.05", "start = -1", "12", "outside its bounds"},
		{"y = [0, 1]", "y = [1, 1]", "15", "empty"},
		{"y = [0, 1]", "y = [1, 0]", "15", "reversed"},
		{"y = [0, 1]", "y = [0, inf]", "15", "finite"},
		{"y = [0, 1]", "y = [0, 1, 2]", "15", "two values"},
		{"y = [0, 1]", "y = [0,\n'k']", "16", "uses the unknown k"},
		{"shape =", "shap =", "17", `did you mean "shape"`},
		{"shape =", "periodic = ['z']\nshape =", "17", "not a coordinate"},
		{"box - hole", "box - hol", "17", `did you mean "hole"`},
		{"box - hole", "hole - box", "17", "leaves no domain"},
		{"box - hole", "(box - hole", "17", "unbalanced"},
		{"disk(1, 0.5, radius)", "disk(1, radius)", "20", "disk(x, y, r)"},
		{"disk(1, 0.5, radius)", "circle(1, 0.5, radius)", "20", "disk"},
		{"disk(1, 0.5, radius)", "ball(1, 0.5, 0, radius)", "20", "3 space coordinates"},
		{"disk(1, 0.5, radius)", "disk(1, 0.5, -radius)", "20", "radius must be above 0"},
		{"disk(1, 0.5, radius)", "box & hole", "20", "cycle"},
		{"disk(1, 0.5, radius)", "disk(5, 5, radius)", "24", `"hole" has no points`},
		{"rest =", "boundry =", "23", `did you mean "boundary"`},
		{"rest =", `"y = 0 | x = 3" =`, "23", `"x = 3" has no points`},
		{"rest =", `"x = y^2" =`, "23", "fixes one coordinate"},
		{"rest =", `"x = k" =`, "23", "uses the unknown k"},
		{"rest =", "boundary = 'v = 0'\nrest =", "24", "leave none"},
		{"dn(u) = 0", "bar(u) = 0", "23", "equations only"},
		{"[shapes]", "equations = ['u = 0', 'v = 0']\n[shapes]", "19", "slipped under the table heading [domain]"},
		{"[shapes]", "[train]\ntitle = 'a'\n[shapes]", "20", "slipped under the table heading [train]"},
		{"[shapes]", "[network]\noptimizer = 'lm'\n[shapes]", "20", "a key of [train]"},
		{"[shapes]", "[network]\n\nhidden = [8, 1.5]\n[shapes]", "21", "whole number"},
		{"[shapes]", "[[train.stages]]\n[[train.stages]]\noptimizer = 'adan'\n[shapes]", "21", `"adam"`},
		{"[shapes]", "[weights]\n\nhole.3 = 1\n[shapes]", "21", "did you mean"},
		{"[shapes]", "[network]\nfeatures = ['sin(x)',\n'u']\n[shapes]", "21", "uses the field u"},
		{"[shapes]", "[gauge]\nu = 'time'\n[shapes]", "20", "no time"},
		{"[shapes]", "[output]\nu = 'x'\n[shapes]", "20", "network's value"},
		{"[shapes]", "[exact]\nu = 'v'\n[shapes]", "20", "uses the field v"},
		{"[shapes]", "[data]\nfile = 'a.csv'\n[shapes]", "19", "[[data]]"},
		{"[shapes]", "[[data]]\nfile = 'a.csv'\n[shapes]", "20", "cannot find"},
		{"[shapes]", "[[data]]\nurl = 'https://example.invalid/a.csv'\n[shapes]", "19", "sha256"},
	} {
		_, err := compile(strings.Replace(plate, c.old, c.with, 1), nil)
		refused(t, err, "p.toml:"+c.line, c.cause)
	}
}

func TestOverrides(t *testing.T) {
	p, err := Parse("p.toml", []byte(plate), nil, "filter.kind=none", "network.hidden=[8, 8]", "network.hidden.1=4", "title=2024",
		"data.0.sample=1e2", "train.stages.0.optimizer=adam", `conditions."x = 0.5"=u = 1`, "equations.1=v = 0", "weights.data.0=2")
	if err != nil {
		t.Fatal(err)
	}
	same(t, "values",
		[]any{p.Filter.Kind, p.Network.Hidden, p.Title, p.Data[0].Sample, p.Train.Stages[0].Optimizer, p.Conditions[3], p.Equations, p.Weights},
		[]any{"none", []int{8, 4}, "2024", 100, "adam", On("x = 0.5", "u = 1"), Everywhere("lap(u) = k*v", "v = 0"), map[string]float64{"data.0": 2}})
	for setting, cause := range map[string]string{
		"filter.kind": "KEY=VALUE", "filtr.kind=none": `"filter"`, "filter.kind=gausian": `"gaussian"`, "fields.7=w": "list of 2",
		"constants.radius.x=1": "not a table", "constants.source=sin(": "expression ends", "train.seed=-1": "0 or more",
		"domain.y.1=0": "empty", "data.1.sample=3": "in order", "train..seed=1": "empty", "weights.hol=2": `"hole"`,
	} {
		_, err := compile(plate, nil, setting)
		refused(t, err, "--set "+setting, cause)
	}
}

func TestAProblemBuiltInGoIsBlamedByKey(t *testing.T) {
	p := Problem{
		Fields: []string{"x"}, Domain: Domain{Coordinates: []Range{{"t", 0, 1}}},
		Equations: Everywhere("x_t = x"), Conditions: []Rule{On("t = 0", "x = 1", "y = 1")},
	}
	_, err := p.Compile(context.Background(), Options{})
	refused(t, err, `conditions."t = 0".1`, `unknown name "y"`)
}

func TestWarnings(t *testing.T) {
	for setting, want := range map[string]string{
		"constants.idle=1":                                           "the constant idle is unused",
		"unknowns.c=1":                                               "c is unused",
		"shapes.spare=disk(0, 0, 1)":                                 "the shape spare is unused",
		`equations={"x < 1" = "lap(u) = k*source"}`:                  "% of the domain has no equation",
		`conditions."hole, x > 1"=2*u = 3`:                           "contradict each other where their places overlap",
		`conditions."x = 0, y <= 0.5, y >= 0.5"=u = 1`:               "contradict",
		`conditions={"x = 0" = "u=0", "y = 1" = "u = 1", rest = []}`: "where their places meet, at y = 1, x = 0",
		`conditions."hole, x > 1"=2*u = 2`:                           "",
		`conditions."hole, x > 1"=dn(u) = 3`:                         "",
		"domain.shape=disk(0, 0, 2) - hole":                          "clipped",
	} {
		if got := mustCompile(t, plate, nil, setting).Warnings; len(got) != min(len(want), 1) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("%s: the warnings are %q, want %q", setting, got, want)
		}
	}
}

func TestTheDocumentedProblemsCompile(t *testing.T) {
	page, err := os.ReadFile("../../docs/problem-files.md")
	if err != nil {
		t.Fatal(err)
	}
	whole := strings.Split(string(page), "```toml\nfields")[1:]
	if len(whole) == 0 {
		t.Fatal("the page has no whole problem")
	}
	for _, block := range whole {
		text, _, _ := strings.Cut(block, "```")
		same(t, "warnings", mustCompile(t, "fields"+text, nil).Warnings, nil)
	}
}

// checkAnyText demands a system or an *Error, whatever the input.
func checkAnyText(t *testing.T, text string) {
	if strings.Contains(text, "url") || strings.Contains(text, `\`) {
		return // It might download.
	}
	if _, err := compile(text, probes); err != nil && !errors.As(err, new(*Error)) {
		t.Errorf("%q gives the plain error %v", text, err)
	}
}

const plateWithData = plate + "[[data]]\nfile = 'probes.csv'\nwhere = \"site = 'a', x > 0\"\ncolumns = { y = 0.1, u = '`U raw`/2' }\n"

func TestDamagedFilesNeverPanic(t *testing.T) {
	const symbols = "\"'()[]{}=<>|,.-+&`\n 0xu"
	random := rand.New(rand.NewPCG(1, 1))
	for range 1500 {
		i := random.IntN(len(plateWithData) - 2)
		checkAnyText(t, plateWithData[:i]+string(symbols[random.IntN(len(symbols))])[:random.IntN(2)]+plateWithData[i+random.IntN(3):])
	}
}

func FuzzProblem(f *testing.F) {
	f.Add(plateWithData)
	f.Fuzz(checkAnyText)
}

func FuzzPlace(f *testing.F) {
	f.Add("hole, y > 0.5 | x = 0, inside(box & rect(0, 0, 1, 1))", "box - (hole + polygon(0, 0, 1, 0, 0, 0.2))")
	f.Add("x + 2*y = 1, 0 < x ⩽ 1 | x² + y² < 0.5", "box + ellipse(2, 0.5, 0.4, 0.5) – hole")
	f.Add("rest, y = 0 | boundary, inside(disk(0, 0, 1))", "(disk(0, 0, 1) + rect(0, 0, 2, 1)) & box - hole")
	f.Fuzz(func(t *testing.T, place, shape string) {
		checkAnyText(t, strings.Replace(plate, "box - hole", shape, 1)+`"`+place+`" = "u = 0"`)
	})
}
