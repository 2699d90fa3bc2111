package problem

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/jetpinn/jetpinn/diff"
)

// decode stores a node in a Go value. Structs are filled by their toml tags.
func decode(n *node, k key, into reflect.Value) error {
	switch target := into.Addr().Interface().(type) {
	case *Domain:
		return decodeDomain(n, k, target)
	case *[]Range:
		return decodeEach(n, k, target, decodeRange)
	case *[]Unknown:
		return decodeEach(n, k, target, decodeUnknown)
	case *[]Rule:
		return decodeRules(n, k, target)
	case *Data:
		return decodeData(n, k, target)
	case *Filter:
		return decodeFilter(n, k, target)
	case *Value:
		return decodeValue(n, k, target)
	}
	switch into.Kind() {
	case reflect.Struct:
		return decodeStruct(n, k, into)
	case reflect.Map:
		return decodeMap(n, k, into)
	case reflect.Slice:
		return decodeList(n, k, into)
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decode(n, k, into.Elem())
	default:
		return decodeScalar(n, k, into)
	}
}

func decodeInto[T any](n *node, k key, target *T) error {
	return decode(n, k, reflect.ValueOf(target).Elem())
}

func (n *node) describe() string {
	switch n.kind {
	case unstable.Table:
		return "a table"
	case unstable.Array:
		return "a list"
	case unstable.String:
		return fmt.Sprintf("the text %.40q", n.text)
	default:
		return n.text
	}
}

func (n *node) mismatch(k key, wanted string) error {
	return n.at.errorf("%s must be %s, not %s", k, wanted, n.describe())
}

func decodeScalar(n *node, k key, into reflect.Value) error {
	number, isNumber := n.number()
	switch {
	case into.Kind() == reflect.String:
		// On a command line, text has no quotes even if it looks like a number.
		if n.kind != unstable.String && (!n.at.override || n.text == "") {
			return n.mismatch(k, "text in quotes")
		}
		into.SetString(n.text)
	case into.Kind() == reflect.Bool:
		if n.kind != unstable.Bool {
			return n.mismatch(k, "true or false")
		}
		into.SetBool(n.text == "true")
	case !isNumber:
		return n.mismatch(k, "a number")
	case !finite(number) && !(math.IsNaN(number) && strings.Contains(string(k), ".values.")):
		return n.mismatch(k, "a finite number")
	case into.CanFloat():
		into.SetFloat(number)
	default:
		return decodeWhole(n, k, number, into)
	}
	return nil
}

// decodeWhole also takes floats such as 1e4.
func decodeWhole(n *node, k key, number float64, into reflect.Value) error {
	whole, err := strconv.ParseInt(n.text, 0, 64)
	if err != nil {
		whole = int64(number)
	}
	switch {
	case float64(whole) != number || err != nil && math.Abs(number) > 1<<53:
		return n.mismatch(k, "a whole number")
	case into.CanInt():
		into.SetInt(whole)
	case whole < 0:
		return n.mismatch(k, "0 or more")
	default:
		into.SetUint(uint64(whole))
	}
	return nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func decodeValue(n *node, k key, target *Value) error {
	number, isNumber := n.number()
	switch {
	case n.kind == unstable.String:
		*target = n.text
	case isNumber:
		*target = number
	default:
		return n.mismatch(k, "a number, or an expression in quotes")
	}
	return nil
}

// items returns the elements of a list. Overrides create a missing list as a table with the keys 0, 1, ...
func (n *node) items() ([]*node, bool) {
	for i, name := range n.names {
		if name != strconv.Itoa(i) {
			return nil, false
		}
	}
	return n.children, n.kind == unstable.Array || len(n.names) > 0
}

func decodeList(n *node, k key, into reflect.Value) error {
	items, ok := n.items()
	switch element := into.Type().Elem().Kind(); {
	case ok:
	case element == reflect.String && n.kind == unstable.String:
		items = []*node{n}
	case element == reflect.Struct && n.at.override:
		return n.at.errorf("%s is a list of tables, which are numbered in order from %[1]s.0", k)
	case element == reflect.Struct:
		return n.at.errorf("%s is a list of tables: write [[%[1]s]] above each", k)
	default:
		return n.mismatch(k, "a list in [ ]")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decode(item, k.item(i), into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// eachEntry visits a table whose keys are the user's own.
func eachEntry(n *node, k key, visit func(name string, child *node) error) error {
	if n.kind != unstable.Table {
		return n.mismatch(k, "a table")
	}
	for i, name := range n.names {
		if slices.Contains([]string{"fields", "equations", "title", "description"}, name) && k != "weights" {
			return slipped(n.children[i], k, name)
		}
		if err := visit(name, n.children[i]); err != nil {
			return err
		}
	}
	return nil
}

func slipped(n *node, table key, name string) error {
	if n.at.override {
		return n.at.errorf("%s is a top-level key: leave out %s", name, table)
	}
	heading := strings.TrimRight(string(table), ".0123456789")
	return n.at.errorf("%s has slipped under the table heading [%s]: move it above the first heading", name, heading)
}

func decodeMap(n *node, k key, into reflect.Value) error {
	if k == "points" && n.kind == unstable.Integer {
		return n.at.errorf("[points] names files of points; a number of points is a key of [train]")
	}
	into.Set(reflect.MakeMap(into.Type()))
	var store func(prefix string) func(string, *node) error
	store = func(prefix string) func(string, *node) error {
		return func(name string, child *node) error {
			if k == "weights" && child.kind == unstable.Table { // data.0 = 2 needs no quotes.
				return eachEntry(child, k, store(prefix+name+"."))
			}
			if k == "weights" && (child.kind == unstable.Array || child.kind == unstable.String) && topLevel(name) {
				return slipped(child, k, name)
			}
			element := reflect.New(into.Type().Elem()).Elem()
			err := decode(child, k.child(prefix+name), element)
			into.SetMapIndex(reflect.ValueOf(prefix+name), element)
			return err
		}
	}
	return eachEntry(n, k, store(""))
}

// tagged returns the fields of a struct by their keys.
func tagged(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name := field.Tag.Get("toml"); name != "" {
			fields[name] = field
		}
	}
	return fields
}

func topLevel(name string) bool {
	_, ok := tagged(reflect.TypeFor[Problem]())[name]
	return ok
}

// decodeStruct fills a struct. Others are the keys of its table that the caller has taken out.
func decodeStruct(n *node, k key, into reflect.Value, others ...string) error {
	if n.kind != unstable.Table {
		return n.mismatch(k, "a table")
	}
	fields := tagged(into.Type())
	for i, name := range n.names {
		field, ok := fields[name]
		if !ok {
			return unknownKey(n.children[i], k, name, slices.AppendSeq(others, maps.Keys(fields)))
		}
		if err := decode(n.children[i], k.child(name), into.FieldByIndex(field.Index)); err != nil {
			return err
		}
	}
	return nil
}

func unknownKey(n *node, table key, name string, known []string) error {
	slices.Sort(known)
	hint := diff.Suggestion(name, known)
	isCount := name == "points" && n.kind != unstable.Table // as in [train]
	if topLevel(name) && !isCount && (n.kind != unstable.Table || hint == "") {
		return slipped(n, table, name)
	}
	tables := tagged(reflect.TypeFor[Problem]())
	for _, other := range slices.Sorted(maps.Keys(tables)) {
		if t := tables[other].Type; t.Kind() == reflect.Struct && tagged(t)[name].Name != "" {
			hint += fmt.Sprintf("; %s is a key of [%s]", name, other)
		}
	}
	if hint == "" {
		hint = "; the keys are " + strings.Join(known, ", ")
	}
	if table != "" {
		hint = " in " + string(table) + hint
	}
	return n.at.errorf("unknown key %q%s", name, hint)
}
