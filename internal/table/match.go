package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	identifier   = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	unitSuffix   = regexp.MustCompile(`\s*(\([^()]*\)|\[[^\[\]]*\])$`)
	matrixColumn = regexp.MustCompile(`^(.+)_c([1-9][0-9]*)$`)
)

func withoutUnit(name string) string { return unitSuffix.ReplaceAllString(name, "") }

// matchRules go from strict to loose. A column taken under one rule is out of reach of later ones.
var matchRules = []func(a *array, wanted string) bool{
	func(a *array, wanted string) bool { return a.name == wanted },
	func(a *array, wanted string) bool {
		return strings.HasPrefix(a.name, wanted) && withoutUnit(a.name) == wanted
	},
	func(a *array, wanted string) bool { return strings.EqualFold(withoutUnit(a.name), wanted) },
	func(a *array, wanted string) bool { return a.positional != "" && a.positional == wanted },
}

// match finds the array that each wanted name stands for, if any.
func (f *File) match(wanted []string) (map[string]*array, error) {
	found := map[string]*array{}
	free := slices.Clone(f.arrays)
	for _, fits := range matchRules {
		taken := map[*array]string{}
		for _, name := range wanted {
			if found[name] != nil {
				continue
			}
			for _, a := range free {
				if !fits(a, strings.TrimSpace(name)) {
					continue
				}
				if other := found[name]; other != nil {
					return nil, f.errorf(f.lines.header, "%q could be column %q or %q; rename one of them", name, other.name, a.name)
				}
				if other, ok := taken[a]; ok {
					return nil, f.errorf(f.lines.header, "column %q could be %q or %q; rename it", a.name, other, name)
				}
				found[name], taken[a] = a, name
			}
		}
		free = slices.DeleteFunc(free, func(a *array) bool { _, ok := taken[a]; return ok })
	}
	for _, name := range wanted {
		if found[name] != nil {
			continue
		}
		if a := f.columnOfMatrix(name); a != nil {
			found[name] = a
		}
	}
	return found, nil
}

// columnOfMatrix resolves a name such as X_c2, or gives nil.
func (f *File) columnOfMatrix(name string) *array {
	parts := matrixColumn.FindStringSubmatch(name)
	if parts == nil {
		return nil
	}
	j, err := strconv.Atoi(parts[2])
	for _, a := range f.arrays {
		if err == nil && a.name == parts[1] && len(a.shape) == 2 && j <= a.shape[1] {
			column := a.column(j-1, a.shape[1])
			column.name = name
			return column
		}
	}
	return nil
}
