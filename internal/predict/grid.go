package predict

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
)

// Limits on a grid. The largest is already gigabytes for each field.
const (
	maxNodes     = 500_000_000
	maxAxisNodes = 10_000_000
)

// ParseGrid reads one setting for each of the model's coordinates: x=FROM:TO:COUNT, where an empty end is the
// model's own; x=COUNT; x=VALUE; or x=VALUE,VALUE,... The last coordinate changes fastest.
func ParseGrid(model *nn.Model, settings []string) (Grid, error) {
	names := model.Coordinates()
	g, size := Grid{nodes: make([][]float64, len(names))}, 1.0
	for _, setting := range settings {
		name, text, ok := strings.Cut(setting, "=")
		name = strings.TrimSpace(name)
		axis := slices.Index(names, name)
		switch {
		case !ok:
			return g, fmt.Errorf("%q: write NAME=FROM:TO:COUNT, NAME=COUNT or NAME=VALUE, as in %s=0:1:101", setting, names[0])
		case axis < 0:
			return g, fmt.Errorf("%q is not a coordinate; the model has %s", name, strings.Join(names, ", "))
		case g.nodes[axis] != nil:
			return g, fmt.Errorf("%s is given twice", name)
		}
		nodes, err := parseNodes(strings.TrimSpace(text), model.Axes[axis])
		if err != nil {
			return g, fmt.Errorf("%s: %w", setting, err)
		}
		if g.nodes[axis], size = nodes, size*float64(len(nodes)); size > maxNodes {
			return g, fmt.Errorf("the grid has %.3g nodes or more, and the limit is %d million", size, maxNodes/1_000_000)
		}
	}
	for axis, a := range model.Axes {
		if g.nodes[axis] == nil {
			return g, fmt.Errorf("%s is missing: give it nodes, as in %[1]s=%g:%g:101, or one value, as in %[1]s=%#.3[3]g", a.Name, a.Min, a.Max)
		}
		g.order = append(g.order, axis)
	}
	return g, nil
}

func parseNodes(text string, axis diff.Axis) (nodes []float64, err error) {
	count, notWhole := strconv.ParseUint(text, 10, 64)
	isCount := notWhole == nil && count > 1
	switch {
	case isCount && axis.Min <= float64(count) && float64(count) <= axis.Max:
		return nil, fmt.Errorf("this could be a count or a value; write %s=::%d for that many nodes, or %[1]s=%[2]d.0 for that value", axis.Name, count)
	case isCount:
		nodes, err = parseRange([]string{"", "", text}, axis)
	case strings.Contains(text, ":"):
		nodes, err = parseRange(strings.Split(text, ":"), axis)
	default:
		nodes, err = parseValues(strings.Split(text, ","))
	}
	for i := 1; err == nil && i < len(nodes); i++ {
		if !(nodes[i] > nodes[i-1]) {
			err = fmt.Errorf("the nodes must rise, but %g follows %g", nodes[i], nodes[i-1])
		}
	}
	return nodes, err
}

func parseRange(parts []string, axis diff.Axis) ([]float64, error) {
	if len(parts) != 3 {
		return nil, errors.New("a range is FROM:TO:COUNT")
	}
	for i, end := range []float64{axis.Min, axis.Max} {
		if strings.TrimSpace(parts[i]) == "" {
			parts[i] = fmt.Sprint(end)
		}
	}
	ends, err := parseValues(parts[:2])
	if err != nil {
		return nil, err
	}
	count, err := strconv.Atoi(strings.TrimSpace(parts[2]))
	if err != nil || count < 2 || count > maxAxisNodes {
		return nil, fmt.Errorf("the count of nodes must be a whole number from 2 to %d million, not %q", maxAxisNodes/1_000_000, parts[2])
	}
	nodes, steps := make([]float64, count), float64(count-1)
	for i := range nodes {
		// Dividing last gives the nearest float to a round node, such as 0.3.
		nodes[i] = (ends[0]*(steps-float64(i)) + ends[1]*float64(i)) / steps
	}
	nodes[0], nodes[count-1] = ends[0], ends[1]
	return nodes, nil
}

func parseValues(texts []string) ([]float64, error) {
	values := make([]float64, len(texts))
	for i, text := range texts {
		v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("%q is not a finite number", text)
		}
		values[i] = v
	}
	return values, nil
}
