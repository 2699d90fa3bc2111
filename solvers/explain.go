package solvers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
)

// NotFiniteError says where a loss stopped being a number.
type NotFiniteError struct {
	Relation, Text string
	// Point is the coordinates, as in "x = 0, y = 0.25".
	Point string
	// Slope is set if the residual is finite there, but not its derivative with respect to the fields.
	Slope bool
}

func (e *NotFiniteError) Error() string {
	what := "the residual"
	if e.Slope {
		what = "the derivative of the residual"
	}
	return fmt.Sprintf("the loss is not finite: %s of %s (%s) is not a finite number at %s", what, e.Relation, e.Text, e.Point)
}

// finiteAt reports whether the loss and its gradient are finite on the feed's points.
func (f *feed) finiteAt(weights []float64) bool {
	gradient := make([]float64, len(weights))
	return finite(f.objective.Gradient(weights, gradient) + floats.Sum(gradient))
}

// explain finds a relation and a point that make the loss or its gradient not finite. It spoils the feed's points.
func (f *feed) explain(weights []float64) error {
	for i, s := range f.streams {
		for j, residuals := range f.objective.Residuals(weights, i) {
			if k := slices.IndexFunc(residuals, func(r float64) bool { return !finite(r * r) }); k >= 0 {
				return s.notFinite(j, s.points, k, false)
			}
		}
	}
	finiteOn := func(i int, points columns) bool {
		f.streams[i].points = points
		f.load(i)
		return f.finiteAt(weights)
	}
	var all []columns
	for i, s := range f.streams {
		all = append(all, s.points)
		finiteOn(i, s.points.window(0, 0))
	}
	for i, points := range all {
		if finiteOn(i, points) {
			continue
		}
		for points.len() > 1 {
			half := points.window(0, points.len()/2)
			if finiteOn(i, half) {
				half = points.window(points.len()/2, points.len())
			}
			points = half
		}
		return f.streams[i].notFinite(-1, points, 0, true)
	}
	return errors.New("the loss is not finite: its terms overflow when they are added")
}

// notFinite blames one of the source's relations or, if that is negative, all of them.
func (s *source) notFinite(which int, points columns, row int, slope bool) error {
	var names, texts []string
	for j, r := range s.relations {
		if which < 0 || j == which {
			names, texts = append(names, r.name), append(texts, r.text)
		}
	}
	return &NotFiniteError{strings.Join(names, " or "), strings.Join(texts, "; "), s.describe(points, row), slope}
}

// describe returns the coordinates of a point, as in "x = 0, y = 0.25".
func (s *source) describe(points columns, row int) string {
	var coordinates []string
	for j, leaf := range s.leaves {
		if leaf.Kind() == diff.KindCoordinate {
			coordinates = append(coordinates, fmt.Sprintf("%s = %.4g", leaf, points[j][row]))
		}
	}
	return strings.Join(coordinates, ", ")
}
