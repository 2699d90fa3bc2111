package cases

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

//go:embed *.toml data
var embedded embed.FS

const extension = ".toml"

// Case describes a built-in problem.
type Case struct {
	Name, Title, Description string
}

// principal lists the cases that reproduce the papers' problems. A variant of one is called NAME-SOMETHING.
var principal = []string{"poisson", "kovasznay", "cylinder", "cells", "artery"}

// Names returns the names of the principal cases, then of their variants, then of the examples in alphabetical order.
func Names() []string { return namesIn(embedded) }

func namesIn(files fs.FS) []string {
	names, _ := fs.Glob(files, "*"+extension) // Only a malformed pattern fails.
	for i, file := range names {
		names[i] = strings.TrimSuffix(file, extension)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
	return names
}

func rank(name string) int {
	base, _, variant := strings.Cut(name, "-")
	switch i := slices.Index(principal, base); {
	case i < 0:
		return 2 * len(principal)
	case variant:
		return len(principal) + i
	default:
		return i
	}
}

// List describes the cases, in the order of Names. It compiles nothing and reads no data.
func List() ([]Case, error) {
	var list []Case
	for _, name := range Names() {
		o, err := readOutline(embedded, name)
		if err != nil {
			return nil, err
		}
		list = append(list, Case{Name: name, Title: o.Title, Description: o.Description})
	}
	return list, nil
}

// Load reads the named case. Each override is KEY=VALUE, as for problem.Load.
func Load(name string, overrides ...string) (*problem.Problem, error) {
	text, err := readText(embedded, name)
	if err != nil {
		return nil, err
	}
	return problem.Parse(name+extension, text, embedded, overrides...)
}

func readText(files fs.FS, name string) ([]byte, error) {
	text, err := fs.ReadFile(files, name+extension)
	if err != nil {
		return nil, fmt.Errorf("no built-in case is called %q", name)
	}
	return text, nil
}

// outline is the part of a problem file that listing and copying need.
type outline struct {
	Title, Description string
	Data, Test         []struct{ File string }
}

func readOutline(files fs.FS, name string) (outline, error) {
	var o outline
	text, err := readText(files, name)
	if err != nil {
		return o, err
	}
	if err := toml.Unmarshal(text, &o); err != nil {
		return o, fmt.Errorf("%s%s: %w", name, extension, err)
	}
	return o, nil
}
