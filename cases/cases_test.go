package cases

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

func TestEveryCaseIsDescribed(t *testing.T) {
	list, err := List()
	if err != nil || len(list) == 0 {
		t.Fatalf("List() = %v, %v", list, err)
	}
	for _, c := range list {
		if c.Title == "" || c.Description == "" {
			t.Errorf("%s needs a title and a description", c.Name)
		}
	}
}

func TestPrincipalCasesComeFirstAndThenTheirVariants(t *testing.T) {
	want := []string{
		"poisson", "kovasznay", "cylinder", "cells", "artery",
		"poisson-paper", "kovasznay-paper", "cylinder-paper", "cells-measured", "cells-paper", "artery-measured", "artery-paper",
	}
	if names := Names(); !slices.Equal(names[:len(want)], want) || !slices.IsSorted(names[len(want):]) {
		t.Errorf("Names() = %v", names)
	}
}

func TestEveryCaseCompilesInPlaceAndAsACopy(t *testing.T) {
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			builtIn, err := Load(name)
			if err != nil {
				t.Fatal(err)
			}
			paths, err := Copy(name, t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			copied, err := problem.Load(paths[0])
			if err != nil {
				t.Fatal(err)
			}
			o, err := readOutline(embedded, name)
			if err != nil {
				t.Fatal(err)
			}
			if slices.ContainsFunc(slices.Concat(o.Data, o.Test), func(set struct{ File string }) bool { return set.File == "" }) {
				t.Skip("compiling it would download its data")
			}
			for _, p := range []*problem.Problem{builtIn, copied} {
				if _, err := p.Compile(t.Context(), problem.Options{}); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestUnknownName(t *testing.T) {
	if _, err := Load("../poisson"); err == nil {
		t.Error("Load accepted a name that is not a case's")
	}
}

var twins = fstest.MapFS{
	"a.toml":               {Data: []byte("[[data]]\nfile = 'data/a/seen.csv'\n[[data]]\nurl = 'elsewhere'\n[[test]]\nfile = 'data/a/seen.csv'")},
	"b.toml":               {Data: []byte("[[data]]\nfile = 'data/a/seen.csv'\n[[test]]\nfile = 'data/b/truth.csv'")},
	"data/a/README.md":     {Data: []byte("source")},
	"data/a/seen.csv":      {Data: []byte("x\n1\n")},
	"data/a/unrelated.csv": {Data: []byte("x\n2\n")},
	"data/b/truth.csv":     {Data: []byte("x\n3\n")},
}

func filesUnder(t *testing.T, dir string) (names []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestCopyTakesOnlyTheDataNamedAndSharesIt(t *testing.T) {
	dir := t.TempDir()
	for _, step := range []struct {
		name string
		want []string
	}{
		{"a", []string{"a.toml", "data/a/README.md", "data/a/seen.csv"}},
		{"b", []string{"a.toml", "b.toml", "data/a/README.md", "data/a/seen.csv", "data/b/truth.csv"}},
	} {
		if _, err := copyCase(twins, step.name, dir); err != nil {
			t.Fatal(err)
		}
		if got := filesUnder(t, dir); !slices.Equal(got, step.want) {
			t.Errorf("after %s: %v, want %v", step.name, got, step.want)
		}
	}
}

func TestCopyWritesNothingIfAFileIsInTheWay(t *testing.T) {
	for _, name := range []string{"b.toml", "data/a/seen.csv"} {
		dir := t.TempDir()
		path := filepath.Join(dir, name)
		if err := create(path, []byte("mine")); err != nil {
			t.Fatal(err)
		}
		if _, err := copyCase(twins, "b", dir); !errors.Is(err, fs.ErrExist) {
			t.Errorf("with %s in the way: %v", name, err)
		}
		if content, _ := os.ReadFile(path); string(content) != "mine" || len(filesUnder(t, dir)) != 1 {
			t.Errorf("%s holds %q, among %v", name, content, filesUnder(t, dir))
		}
	}
}
