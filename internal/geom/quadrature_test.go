package geom

import (
	"math"
	"slices"
	"testing"
)

func integral(t *testing.T, r *Region, f func(point, normal []float64) float64) (sum float64) {
	t.Helper()
	nodes, weights, err := r.Quadrature(r.domain.space)
	if err != nil {
		t.Fatal(err)
	}
	if most := []int{1024, 1024, 1024, 4096}[min(r.dimension, 3)]; len(weights) > most+most/10 || nodes.Len() != len(weights) {
		t.Errorf("there are %d nodes and %d weights", nodes.Len(), len(weights))
	}
	for i, weight := range weights {
		if !r.domain.Contains(nodes.At(i)) {
			t.Fatalf("the node %v is outside", nodes.At(i))
		}
		sum += weight * f(nodes.At(i), Points{Coordinates: nodes.Normals}.At(i))
	}
	return sum
}

func unity(_, _ []float64) float64 { return 1 }

// Measures are known from elementary geometry, and by the divergence theorem the integral of ∂f/∂x over
// a domain is that of f·nx over its boundary.
func TestQuadratureOnShapes(t *testing.T) {
	unit, cube, around := space(0, 1, 0, 1), space(0, 1, 0, 1, 0, 1), space(-1, 1, -1, 1, -1, 1)
	ball := must(Ball(0, 0, 0, 1))
	for name, c := range map[string]struct {
		axes                   []Axis
		shape                  *Shape
		volume, area, accuracy float64
	}{
		"interval":     {space(0, 2), nil, 2, 2, 1e-13},
		"square":       {unit, nil, 1, 4, 1e-13},
		"cube":         {cube, nil, 1, 6, 1e-13},
		"disk":         {space(-1, 1, -1, 1), disk(0, 0, 1), math.Pi, 2 * math.Pi, 1e-10},
		"ellipse":      {space(-3, 3, -3, 3), must(Ellipse(0, 0, 2, 1)), 2 * math.Pi, 9.688448220547675, 1e-10},
		"quarter disk": {unit, disk(0, 0, 1), math.Pi / 4, 2 + math.Pi/2, 1e-10},
		"cap":          {space(-1, 1, 0.5, 1), disk(0, 0, 1), math.Pi/3 - math.Sqrt(3)/4, 2*math.Pi/3 + math.Sqrt(3), exact}, // A side ends within a nudge of a slanted outline.,
		"hole":         {space(0, 3, 0, 1), less(Box, disk(1, 0.5, 0.1)), 3 - 0.01*math.Pi, 8 + 0.2*math.Pi, 1e-10},
		"ring":         {space(-1, 1, -1, 1), less(disk(0, 0, 1), disk(0, 0, 0.5)), 0.75 * math.Pi, 3 * math.Pi, 1e-8},
		"lens":         {space(-1, 2, -1, 1), Combine(disk(0, 0, 1), Intersection, disk(1, 0, 1)), 2*math.Pi/3 - math.Sqrt(3)/2, 4 * math.Pi / 3, 1e-8},
		"L":            {unit, less(Box, rect(0.5, 0.5, 1, 1)), 0.75, 4, 1e-10},
		"triangle":     {space(0, 4, 0, 3), must(Polygon([]float64{0, 0, 4, 0, 0, 3})), 6, 12, 1e-10},
		"ball":         {around, ball, 4 * math.Pi / 3, 4 * math.Pi, 1e-8},
		"octant":       {cube, ball, math.Pi / 6, 1.25 * math.Pi, 1e-8},
		"cavity":       {around, less(Box, must(Ball(0, 0, 0, 0.5))), 8 - math.Pi/6, 24 + math.Pi, 1e-5},
		"two balls":    {space(-1, 2, -1, 1, -1, 1), Combine(ball, Union, must(Ball(1, 0, 0, 1))), 2.25 * math.Pi, 6 * math.Pi, 1e-5},
		"Fichera":      {cube, less(Box, must(Brick([]float64{0.5, 0.5, 0.5}, []float64{1, 1, 1}))), 0.875, 6, 1e-8},
		"ten-cube":     {space(slices.Repeat([]float64{0, 1}, 10)...), nil, 1, 20, 3e-3},
	} {
		d, last := must(NewDomain(c.axes, c.shape)), len(c.axes)-1
		f := func(p []float64) float64 { return math.Exp(p[0]) * (2 + math.Cos(float64(min(last, 1))*p[last])) }
		expect(t, name+": volume", integral(t, d.Whole(), unity), c.volume, c.accuracy)
		expect(t, name+": boundary", integral(t, d.Boundary(), unity), c.area, c.accuracy)
		expect(t, name+": flux", integral(t, d.Boundary(), func(p, n []float64) float64 { return f(p) * n[0] }),
			integral(t, d.Whole(), func(p, _ []float64) float64 { return f(p) }), c.accuracy)
	}
}

func TestQuadratureAtEveryTime(t *testing.T) {
	d := must(NewDomain(append([]Axis{{Min: 0, Max: 5}}, space(0, 1, 0, 1)...), nil))
	test := func(passes func(p []float64) bool) Clause { return Clause{Tests: []func([]float64) bool{passes}} }
	corner := test(func(p []float64) bool { return p[1]+p[2] < 0.5 })
	edge := corner
	edge.Boundary = true
	x := func(p, _ []float64) float64 { return p[1] }
	expect(t, "a corner", integral(t, must(d.Place(corner)), x), 1.0/48, 5e-3)
	expect(t, "its edge", integral(t, must(d.Place(edge)), x), 1.0/8, 1e-10)
	expect(t, "overlapping parts", integral(t, must(d.Place(where(Bound{1, Below, 0.5}), where(Bound{2, Below, 0.5}))), x), 5.0/16, 1e-10)
	for name, clauses := range map[string][]Clause{
		"a front":    {test(func(p []float64) bool { return p[1] < p[0] })},
		"two spells": {where(Bound{1, Equal, 0}, Bound{0, Below, 1}), where(Bound{1, Equal, 1})},
	} {
		if _, _, err := must(d.Place(clauses...)).Quadrature([]int{1, 2}); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}
