package problem

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A Fingerprint holds, by key, all of a problem that training depends on. Keys that were left out are absent.
// Tables stand as digests of the rows used, so that a file may move or be saved in another form.
type Fingerprint map[string]string

// Fingerprint returns that of the problem, which the system was compiled from. Titles, [exact] and [[test]] are no part of it.
func (p *Problem) Fingerprint(system *System) Fingerprint {
	steering := *p
	steering.Title, steering.Description, steering.Exact, steering.Tests, steering.Points = "", "", nil, nil, nil
	steering.Data = slices.Clone(p.Data)
	f := Fingerprint{}
	for i, set := range system.Data {
		data := &steering.Data[i]
		data.File, data.URL, data.SHA256, data.Values = "", "", "", nil
		columns, observed := slices.Clone(set.Points), ""
		for _, o := range set.Observed {
			columns, observed = append(columns, o.Values), observed+o.Text+", "
		}
		f[fmt.Sprintf("the table of data.%d", i)] = observed + digest(columns)
	}
	for _, term := range slices.Concat(system.Equations, system.Conditions) {
		if term.Region.Listed() {
			points := term.Region.Sample(1<<16, 0, 0)
			f[fmt.Sprintf("the list of points on %q", term.Place)] = digest(slices.Concat(points.Coordinates, points.Normals))
		}
	}
	f.add("", reflect.ValueOf(steering))
	return f
}

func digest(columns [][]float64) string {
	hash := sha256.New()
	for _, column := range columns {
		for part := range slices.Chunk(column, 1<<12) {
			_ = binary.Write(hash, binary.LittleEndian, part) // A hash never fails.
		}
	}
	return fmt.Sprintf("checksum %x", hash.Sum(nil)[:8])
}

func (f Fingerprint) add(k key, v reflect.Value) {
	if v.IsZero() {
		return
	}
	switch value := v.Interface().(type) {
	case []Rule:
		for i, rule := range value {
			f[string(k.item(i))] = strings.TrimPrefix(fmt.Sprintf("%s: %q", rule.Place, rule.Relations), ": ")
		}
		return
	case []Range, []Unknown, []int, []string, [][]string:
		f[string(k)] = fmt.Sprint(value)
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(v.Type()) {
			if field.IsExported() && !field.Anonymous {
				f.add(k.child(cmp.Or(field.Tag.Get("toml"), strings.ToLower(field.Name))), v.FieldByIndex(field.Index))
			}
		}
	case reflect.Map:
		for name, element := range v.Seq2() {
			if f.add(k.child(name.String()), element); element.IsZero() { // a weight of 0 is not the default
				f[string(k.child(name.String()))] = "0"
			}
		}
	case reflect.Slice:
		for i, element := range v.Seq2() {
			f[string(k.item(int(i.Int())))] = "present"
			f.add(k.item(int(i.Int())), element)
		}
	default:
		f[string(k)] = fmt.Sprint(reflect.Indirect(v))
	}
}

// Changes says in words how the fingerprint differs from an earlier one. It returns "" if they are the same.
func (f Fingerprint) Changes(earlier Fingerprint) string {
	const most = 5
	all := maps.Clone(f)
	maps.Copy(all, earlier)
	var changes []string
	for _, k := range sortedKeys(all) {
		if f[k] != earlier[k] {
			changes = append(changes, fmt.Sprintf("%s was %s, and is now %s", k, cmp.Or(earlier[k], "not set"), cmp.Or(f[k], "not set")))
		}
	}
	if len(changes) > most {
		changes = append(changes[:most], fmt.Sprintf("and %d more", len(changes)-most))
	}
	return strings.Join(changes, "; ")
}
