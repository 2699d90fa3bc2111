package study

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

// file mirrors a study file.
type file struct {
	Title       string   `toml:"title"`
	Description string   `toml:"description"`
	ErrorOf     []string `toml:"error_of"`
	layer
	Size  string           `toml:"size"`
	Sizes map[string]layer `toml:"sizes"`
}

// layer is what the top of a file states, and a size may change.
type layer struct {
	Problem string       `toml:"problem"`
	Set     []string     `toml:"set"`
	Seeds   *int         `toml:"seeds"`
	Time    string       `toml:"time"`
	Vary    []fileFactor `toml:"vary"`
	Arms    []Arm        `toml:"arms"`
}

type fileFactor struct {
	Name   string   `toml:"name"`
	Keys   []string `toml:"keys"`
	Values []any    `toml:"values"`
	Levels []Level  `toml:"levels"`
}

// IsFile reports whether the text is that of a study file, which names a problem, and not that of a problem file.
func IsFile(text []byte) bool {
	var top struct{ Problem, Vary, Arms any }
	// The keys before a mistake are read, and parsing reports it.
	text, _ = problem.Mend("", text)
	_ = toml.Unmarshal(text, &top)
	return top.Problem != nil || top.Vary != nil || top.Arms != nil
}

// Parse reads the text of a study file at one of its sizes, or at its default size if that is empty.
// A mistake is a *problem.Error that cites the file by name.
func Parse(name string, text []byte, size string) (*Study, error) {
	text, err := problem.Mend(name, text)
	if err != nil {
		return nil, err
	}
	var f file
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&f); err != nil {
		return nil, explain(name, err)
	}
	s, err := f.study(cmp.Or(size, f.Size))
	if err != nil {
		return nil, &problem.Error{File: name, Cause: err.Error()}
	}
	return s, nil
}

func explain(name string, err error) error {
	mistake := &problem.Error{File: name, Cause: strings.TrimPrefix(err.Error(), "toml: ")}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		mistake.Line, _ = unknown.Errors[0].Position()
		mistake.Cause = fmt.Sprintf("a study file has no key %s", strings.Join(unknown.Errors[0].Key(), "."))
	} else if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		mistake.Line, _ = syntax.Position()
	}
	return mistake
}

func (f *file) study(size string) (*Study, error) {
	changes, known := f.Sizes[size]
	switch {
	case size != "" && len(f.Sizes) == 0:
		return nil, fmt.Errorf("the study has no sizes, so none is called %q", size)
	case size != "" && !known:
		return nil, fmt.Errorf("no size is called %q, only %s", size, strings.Join(slices.Sorted(maps.Keys(f.Sizes)), ", "))
	}
	s := &Study{Title: f.Title, Description: f.Description, ErrorOf: f.ErrorOf, Size: size, Arms: f.Arms}
	if err := f.apply(s); err != nil {
		return nil, err
	}
	for _, change := range changes.Arms {
		i := slices.Index(s.armNames(), change.Name)
		if i < 0 {
			return nil, fmt.Errorf("the size %s changes the arm %q, which the study does not have", size, change.Name)
		}
		s.Arms[i] = Arm{change.Name, cmp.Or(change.Problem, s.Arms[i].Problem), slices.Concat(s.Arms[i].Set, change.Set)}
	}
	return s, changes.apply(s)
}

// apply gives the study all that the layer states, but for arms.
func (l *layer) apply(s *Study) (err error) {
	s.Problem, s.Set = cmp.Or(l.Problem, s.Problem), slices.Concat(s.Set, l.Set)
	if l.Seeds != nil {
		if s.Seeds = *l.Seeds; s.Seeds < 1 {
			return fmt.Errorf("seeds must be at least 1, not %d", s.Seeds)
		}
	}
	if l.Time != "" {
		if s.Time, err = time.ParseDuration(l.Time); err != nil || s.Time <= 0 {
			return fmt.Errorf("time must be positive and have a unit, as in \"30s\", not %q", l.Time)
		}
	}
	if name, ok := repeated(each(l.Vary, func(f fileFactor) string { return f.Name })); ok {
		return fmt.Errorf("%q is varied twice", name)
	}
	for _, stated := range l.Vary {
		factor, err := stated.factor()
		if err != nil {
			return err
		}
		s.put(factor)
	}
	return nil
}

func (f fileFactor) factor() (Factor, error) {
	factor := Factor{Name: f.Name, Keys: f.Keys, Levels: f.Levels}
	if len(f.Keys) == 0 && len(f.Values) > 0 {
		factor.Keys = []string{f.Name}
	}
	for _, value := range f.Values {
		text, err := textOf(value)
		if err != nil {
			return factor, fmt.Errorf("a value of %s: %w", f.Name, err)
		}
		factor.Levels = append(factor.Levels, factor.levelAt(text))
	}
	return factor, nil
}

// textOf writes a value as it would follow KEY= on a command line.
func textOf(value any) (string, error) {
	if text, ok := value.(string); ok {
		return text, nil
	}
	var line strings.Builder
	err := toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{"value": value})
	_, text := cutSetting(line.String())
	return text, err
}
