package study

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

const layered = `
problem = "first"
set = ["a=1"]
seeds = 10
size = "quick"

[[arms]]
name = "plain"

[[arms]]
name = "other"
problem = "second"
set = ["b=1"]

[[vary]]
name = "points"
keys = ["p", "q"]
levels = [{ label = "none", set = ["r=0"] }]
values = [100]

[[vary]]
name = "s"
values = [0.5, [8, 8], "box", { x = 1 }]

[sizes.quick]
seeds = 2
time = "3s"
set = ["a=2"]
arms = [{ name = "other", set = ["b=2"] }]
vary = [{ name = "s", values = [7] }]

[sizes.full]
`

func TestSizesAndFlagsChangeAFileInOrder(t *testing.T) {
	s, err := Parse("s.toml", []byte(layered), "")
	must(t, err)
	s.Force = []string{"c=3"}
	got := each(s.cells(), func(c cell) string { return c.problem + " " + strings.Join(c.overrides, " ") })
	want := []string{
		"first a=1 a=2 c=3 r=0 s=7", "first a=1 a=2 c=3 p=100 q=100 s=7",
		"second b=1 b=2 c=3 r=0 s=7", "second b=1 b=2 c=3 p=100 q=100 s=7",
	}
	if !slices.Equal(got, want) || s.Seeds != 2 || s.Time != 3*time.Second || s.Size != "quick" {
		t.Errorf("got %q from %+v", got, s)
	}

	s, err = Parse("s.toml", []byte(layered), "full")
	must(t, err)
	if got := s.Factors[1].labels(); !slices.Equal(got, []string{"0.5", "[8, 8]", "box", "{x = 1}"}) || s.Seeds != 10 {
		t.Errorf("labels %q, seeds %d", got, s.Seeds)
	}
	must(t, s.Vary("points=5,none"))
	must(t, s.Keep("other"))
	if want := []Level{{"5", []string{"p=5", "q=5"}}, {"none", []string{"r=0"}}}; !reflect.DeepEqual(s.Factors[0].Levels, want) || len(s.cells()) != 8 {
		t.Errorf("got %+v", s)
	}
}

func TestVarySplitsOutsideBracketsAndQuotes(t *testing.T) {
	var s Study
	must(t, s.Vary(` weights."t = 0" = [1, [2, 3]] ,{x=1,y=2},"a\",b",'c,\',min(x, 1)`))
	want := []string{"[1, [2, 3]]", "{x=1,y=2}", `"a\",b"`, `'c,\'`, "min(x, 1)"}
	if f := s.Factors[0]; f.Name != `weights."t = 0"` || !slices.Equal(f.labels(), want) {
		t.Errorf("got %q", f)
	}
	for _, bad := range []string{"", "a", "a=", "=1", "a=1,,2", "a=1,"} {
		if s.Vary(bad) == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestMistakesInAFile(t *testing.T) {
	for text, want := range map[string]string{
		"seed = 3":         "s.toml:2: a study file has no key seed",
		"seeds = 0":        "at least 1",
		"seeds = 'three'":  "s.toml:2:",
		"seeds = [":        "s.toml:2:",
		"time = '30'":      "unit",
		"size = 'a'":       "no sizes",
		"[[vary]]\nky = 1": "s.toml:3: a study file has no key vary.ky",

		"size = 'a'\n[sizes.b]":                       "only b",
		"size = 'a'\nsizes.a.arms = [{ name = 'x' }]": `the arm "x"`,
		"vary = [{ name = 'a' }, { name = 'a' }]":     "varied twice",
	} {
		file := []byte("problem = 'p'\n" + text)
		_, err := Parse("s.toml", file, "")
		if _, ok := errors.AsType[*problem.Error](err); !ok || !strings.Contains(err.Error(), want) || !IsFile(file) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if IsFile([]byte(decay)) {
		t.Error("a problem file was taken for a study")
	}
}

func TestStudiesThatCannotBeRun(t *testing.T) {
	level := func(label string, set ...string) []Level { return []Level{{label, set}} }
	for want, s := range map[string]Study{
		"positive":            {Seeds: -1},
		"the limit is":        {Seeds: maxRuns + 1},
		"an arm has no name":  {Arms: []Arm{{}, {Name: "a"}}},
		"two arms":            {Arms: []Arm{{Name: "a"}, {Name: "a"}}},
		"no values":           {Factors: []Factor{{Name: "a"}}},
		"no label":            {Factors: []Factor{{Name: "a", Levels: level("")}}},
		"the value 1 twice":   {Factors: []Factor{{Name: "a", Levels: append(level("1"), level("1")...)}}},
		"both vary k":         {Factors: []Factor{{Name: "a", Levels: level("1", "k=1")}, {Name: "b", Levels: level("1", "k = 2")}}},
		"both set and varied": {Force: []string{"k=2"}, Factors: []Factor{{Name: "a", Levels: level("1", "k=1")}}},
		"train.seed":          {Set: []string{"train.seed=4"}},
		`error_of names "v"`:  {ErrorOf: []string{"v"}},
	} {
		s.Problem = decay
		if _, err := s.Plan(t.Context(), Options{Load: loadText}); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
