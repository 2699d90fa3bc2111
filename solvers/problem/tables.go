package problem

import (
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/jetpinn/jetpinn/diff"
)

// This file decodes the tables whose form in a file differs from their form in Go.

// decodeEach turns a table into a list, in the file's order.
func decodeEach[T any](n *node, k key, list *[]T, read func(n *node, k key, name string) (T, error)) error {
	return eachEntry(n, k, func(name string, child *node) error {
		element, err := read(child, k.child(name), name)
		*list = append(*list, element)
		return err
	})
}

func decodeDomain(n *node, k key, domain *Domain) error {
	fields := tagged(reflect.TypeFor[Domain]())
	isSetting := func(name string) bool { return fields[name].Name != "" }
	if n.kind != unstable.Table {
		return n.mismatch(k, "a table")
	}
	if err := decodeEach(n.without(isSetting), k, &domain.Coordinates, decodeRange); err != nil {
		return err
	}
	return decodeStruct(n.without(func(name string) bool { return !isSetting(name) }), k, reflect.ValueOf(domain).Elem())
}

func decodeRange(n *node, k key, name string) (Range, error) {
	hint := diff.Suggestion(name, []string{"shape", "periodic"})
	isPair := n.kind == unstable.Array && len(n.children) == 2
	if hint != "" && (!isPair || n.children[0].kind == unstable.String) {
		return Range{}, n.at.errorf("unknown key %q%s", name, hint)
	}
	if !isPair {
		return Range{}, n.at.errorf("%s declares a coordinate, so it must be a range of two values, as in %s = [0, 1]", k, name)
	}
	var ends []Value
	err := decodeInto(n, k, &ends)
	return Range{name, ends[0], ends[1]}, err
}

func decodeUnknown(n *node, k key, name string) (Unknown, error) {
	unknown := Unknown{Name: name}
	var err error
	if n.kind == unstable.Table {
		err = decodeInto(n, k, &unknown)
	} else {
		err = decodeValue(n, k, &unknown.Start)
	}
	return unknown, err
}

func decodeRules(n *node, k key, rules *[]Rule) error {
	if _, isList := n.items(); k == "equations" && (isList || n.kind != unstable.Table) {
		*rules = []Rule{{}}
		return decodeInto(n, k, &(*rules)[0].Relations)
	}
	return decodeEach(n, k, rules, func(n *node, k key, place string) (Rule, error) {
		rule := Rule{Place: place}
		if _, isList := n.items(); place == "" || !isList && n.kind != unstable.String {
			return rule, n.at.errorf(`%s must be a place with a relation in quotes, or a list of them, as in boundary = "u = 0"`, k)
		}
		err := decodeInto(n, k, &rule.Relations)
		return rule, err
	})
}

func decodeData(n *node, k key, data *Data) error {
	const name = "sigma"
	var err error
	switch sigma := n.get(name); {
	case n.kind == unstable.String && strings.HasPrefix(string(k), "points."):
		return decodeInto(n, k, &data.File)
	case n.kind != unstable.Table:
		return n.mismatch(k, `a table, with a key such as file = "probes.csv"`)
	case sigma == nil:
	case sigma.kind == unstable.Table:
		err = decodeInto(sigma, k.child(name), &data.Sigmas)
	default:
		err = decodeInto(sigma, k.child(name), &data.Sigma)
	}
	if err != nil {
		return err
	}
	return decodeStruct(n.without(func(other string) bool { return other == name }), k, reflect.ValueOf(data).Elem(), name)
}

func decodeFilter(n *node, k key, filter *Filter) error {
	const name = "spacing"
	isAuto := func(n *node) bool { return n.kind == unstable.String && n.text == "auto" }
	var err error
	switch spacing := n.get(name); {
	case spacing == nil:
	case isAuto(spacing):
		filter.Auto = []string{AllOfSpace}
	case spacing.kind != unstable.Table:
		err = spacing.mismatch(k.child(name), `"auto", or a table such as { x = 0.1 }`)
	default:
		filter.Auto = spacing.without(func(axis string) bool { return !isAuto(spacing.get(axis)) }).names
		err = decodeInto(spacing.without(func(axis string) bool { return isAuto(spacing.get(axis)) }), k.child(name), &filter.Spacing)
	}
	if err != nil {
		return err
	}
	return decodeStruct(n.without(func(other string) bool { return other == name }), k, reflect.ValueOf(filter).Elem())
}
