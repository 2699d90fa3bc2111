package table

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// noAxis marks, among an array's axes, a dimension with no vector, such as one of replicates.
const noAxis = "_"

var errMisfit = errors.New("do not fit one table or grid")

// grid is the array of highest rank among those chosen. The others are laid along its dimensions.
type grid struct {
	*array
	file   *File
	chosen []*array
	axes   map[*array][]*array // as declared; nil stands for noAxis
}

// unroll turns the chosen arrays into columns of one length.
func (f *File) unroll(chosen []*array, declared map[string][]string) (map[*array]*array, error) {
	axes, err := f.resolveAxes(declared)
	if err != nil || len(chosen) == 0 {
		return nil, err
	}
	g := grid{array: chosen[0], file: f, chosen: chosen, axes: axes}
	for _, a := range chosen {
		if len(a.shape) > len(g.shape) || len(a.shape) == len(g.shape) && axes[a] != nil && axes[g.array] == nil {
			g.array = a
		}
	}
	if len(g.values) > maxValues/len(chosen) {
		return nil, errManyValues
	}
	columns := map[*array]*array{}
	explained := make([]bool, len(g.shape))
	for _, a := range chosen {
		dims, err := g.dimensionsOf(a)
		if err != nil {
			return nil, err
		}
		strides := make([]int, len(g.shape))
		for i, stride := range stridesOf(a.shape, false) {
			strides[dims[i]] = stride
			explained[dims[i]] = explained[dims[i]] || len(a.shape) < len(g.shape)
		}
		columns[a] = a
		if len(a.shape) < len(g.shape) || !slices.IsSorted(dims) {
			columns[a] = a.gather(g.shape, strides, 0)
		}
	}
	// A dimension that nothing runs along may hold components rather than points.
	if axes[g.array] == nil && slices.Contains(explained, true) && slices.Contains(explained, false) {
		return nil, g.doubt(g.array)
	}
	return columns, nil
}

// dimensionsOf says which of the grid's dimensions each of a's runs along.
func (g grid) dimensionsOf(a *array) ([]int, error) {
	own := g.axes[a]
	if len(a.shape) == 1 {
		own = []*array{a}
	}
	// Arrays of one shape, as meshgrid makes them, pair up element by element.
	alike := slices.Equal(a.shape, g.shape) && slices.Equal(g.axes[a], g.axes[g.array])
	dims := make([]int, len(a.shape))
	for i, length := range a.shape {
		switch {
		case alike:
			dims[i] = i
		case own != nil && own[i] != nil && slices.Contains(g.axes[g.array], own[i]):
			dims[i] = slices.Index(g.axes[g.array], own[i])
		default:
			dims[i] = slices.Index(g.shape, length)
			if dims[i] >= 0 && slices.Contains(g.shape[dims[i]+1:], length) {
				return nil, g.doubt(a)
			}
		}
		if dims[i] < 0 || slices.Contains(dims[:i], dims[i]) {
			return nil, fmt.Errorf("%s and %s %w", described(a), described(g.array), errMisfit)
		}
	}
	return dims, nil
}

// doubt is the error for an array that cannot be placed. It shows an axes key that fits the lengths.
func (g grid) doubt(a *array) error {
	if len(a.shape) == 1 {
		if g.axes[g.array] != nil {
			return fmt.Errorf("%s could run along more than one dimension of %s; save it with the full shape", described(a), described(g.array))
		}
		a = g.array
	}
	vectors := slices.Concat(g.chosen, g.file.arrays)
	names := make([]string, len(a.shape))
	for d, length := range a.shape {
		names[d] = strconv.Quote(noAxis)
		for _, v := range vectors {
			if quoted := strconv.Quote(v.name); slices.Equal(v.shape, []int{length}) && !slices.Contains(names, quoted) {
				names[d] = quoted
				break
			}
		}
	}
	return fmt.Errorf("the lengths do not settle the axes of %s; name the vector along each dimension, in order, as in axes = { %s = [%s] }",
		described(a), a.name, strings.Join(names, ", "))
}

// resolveAxes looks up the declared names, and checks the lengths.
func (f *File) resolveAxes(declared map[string][]string) (map[*array][]*array, error) {
	axes := map[*array][]*array{}
	for _, key := range slices.Sorted(maps.Keys(declared)) {
		found, err := f.match(append([]string{key}, declared[key]...))
		if err != nil {
			return nil, err
		}
		targets := slices.DeleteFunc(slices.Clone(f.arrays), func(a *array) bool {
			return a != found[key] && (a.whole == "" || a.whole != key)
		})
		if len(targets) == 0 {
			return nil, f.unknownAxis(key)
		}
		var vectors []*array
		for _, name := range declared[key] {
			v := found[name]
			if v == nil && name != noAxis {
				return nil, f.unknownAxis(name)
			}
			if v != nil && slices.Contains(vectors, v) {
				return nil, fmt.Errorf("the axes of %s name %s twice", key, name)
			}
			if v == nil || len(v.shape) > 0 { // an axis of length 1 was squeezed away with its dimension
				vectors = append(vectors, v)
			}
		}
		for _, a := range targets {
			if err := checkAxes(a, vectors); err != nil {
				return nil, err
			}
			axes[a] = vectors
		}
	}
	return axes, nil
}

func (f *File) unknownAxis(name string) error {
	return fmt.Errorf("axes names %q, but the file has only %s", name, listed(f.Names()))
}

func checkAxes(a *array, vectors []*array) error {
	if len(vectors) != len(a.shape) {
		return fmt.Errorf("axes names %d vectors for %s; it takes one for each dimension", len(vectors), described(a))
	}
	for d, v := range vectors {
		if v != nil && !slices.Equal(v.shape, a.shape[d:d+1]) {
			return fmt.Errorf("%s cannot be axis %d of %s; list the axes in the order of the dimensions", described(v), d+1, described(a))
		}
	}
	return nil
}

// described gives an array's name and shape, as in "C (5 × 38)".
func described(a *array) string {
	if len(a.shape) < 2 {
		return fmt.Sprintf("%s (length %d)", a.name, len(a.values))
	}
	lengths := strings.Trim(fmt.Sprint(a.shape), "[]")
	return fmt.Sprintf("%s (%s)", a.name, strings.ReplaceAll(lengths, " ", " × "))
}
