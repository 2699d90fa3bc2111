package geom

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func space(ends ...float64) []Axis {
	var axes []Axis
	for pair := range slices.Chunk(ends, 2) {
		axes = append(axes, Axis{Min: pair[0], Max: pair[1], Space: true})
	}
	return axes
}

func rect(x0, y0, x1, y1 float64) *Shape { return must(Brick([]float64{x0, y0}, []float64{x1, y1})) }
func disk(x, y, r float64) *Shape        { return must(Ellipse(x, y, r, r)) }
func less(a, b *Shape) *Shape            { return Combine(a, Difference, b) }
func where(bounds ...Bound) Clause       { return Clause{Bounds: bounds} }
func on(s *Shape, bounds ...Bound) Clause {
	return Clause{Outlines: []*Shape{s}, Bounds: bounds}
}
func boundary(bounds ...Bound) Clause { return Clause{Boundary: true, Bounds: bounds} }

func expect(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s is %.12g, want %.12g", what, got, want)
	}
}

// Tolerances of measures that are exact; that end at a tangent, whose place is known to about √nudge;
// and that are estimated from trial points.
const exact, tangent, estimated = 1e-8, 3e-5, 0.02

// Each case's measures are known from elementary geometry. By the divergence theorem the flux of x/d through
// the boundary is the volume, which checks normals and the evenness of points together.
func TestDomainsHaveTheirMeasuresAndOutwardNormals(t *testing.T) {
	unit, cube := space(0, 1, 0, 1), space(0, 1, 0, 1, 0, 1)
	corner := must(Brick([]float64{0.5, 0.5, 0.5}, []float64{1, 1, 1}))
	for name, c := range map[string]struct {
		axes                   []Axis
		shape                  *Shape
		volume, area, accuracy float64
	}{
		"square":         {unit, nil, 1, 4, exact},
		"hole":           {space(0, 12, 0, 4), less(Box, disk(4, 2, 0.4)), 48 - 0.16*math.Pi, 32 + 0.8*math.Pi, exact},
		"L":              {unit, less(Box, rect(0.5, 0.5, 1, 1)), 0.75, 4, exact},
		"rounded step":   {space(0, 0.3, 0, 1), less(Box, rect(0.1, 0, math.Nextafter(0.3, 0), 1)), 0.1, 2.2, exact},
		"shared sides":   {unit, Combine(Box, Intersection, rect(0, 0, 1, 0.5)), 0.5, 3, exact},
		"abutting":       {space(0, 2, 0, 1), Combine(rect(0, 0, 1, 1), Union, rect(1, 0, 2, 0.5)), 1.5, 6, exact},
		"overlapping":    {space(0, 2, 0, 1), Combine(rect(0, 0, 1.5, 1), Union, rect(1, 0, 2, 1)), 2, 6, exact},
		"inscribed disk": {space(-1, 1, -1, 1), disk(0, 0, 1), math.Pi, 2 * math.Pi, exact},
		"quarter disk":   {unit, disk(0, 0, 1), math.Pi / 4, 2 + math.Pi/2, exact},
		"disk in a disk": {space(-2, 2, -2, 2), Combine(disk(0, 0, 2), Intersection, disk(0, 0, 2)), 4 * math.Pi, 4 * math.Pi, exact},
		"thin ring":      {space(-1, 1, -1, 1), less(disk(0, 0, 1), disk(0, 0, 0.99)), 0.0199 * math.Pi, 3.98 * math.Pi, exact},
		"lens":           {space(-1, 2, -1, 1), Combine(disk(0, 0, 1), Intersection, disk(1, 0, 1)), 2*math.Pi/3 - math.Sqrt(3)/2, 4 * math.Pi / 3, exact},
		"bump":           {unit, Combine(Box, Union, disk(1, 0.5, 0.5)), 1 + math.Pi/8, 3 + math.Pi/2, tangent},
		"ellipse":        {space(-3, 3, -3, 3), must(Ellipse(0, 0, 2, 1)), 2 * math.Pi, 9.688448220547675, exact},
		"anticlockwise":  {space(0, 4, 0, 3), must(Polygon([]float64{0, 0, 4, 0, 0, 3})), 6, 12, exact},
		"clockwise":      {space(0, 4, 0, 3), must(Polygon([]float64{0, 0, 0, 3, 4, 0, 0, 0})), 6, 12, exact},
		"thin notch":     {unit, less(Box, rect(0.3, 0.5, 0.30001, 2)), 1, 5, exact},
		"ball":           {space(-1, 1, -1, 1, -1, 1), must(Ball(0, 0, 0, 1)), 4 * math.Pi / 3, 4 * math.Pi, estimated},
		"octant":         {cube, must(Ball(0, 0, 0, 1)), math.Pi / 6, 1.25 * math.Pi, estimated},
		"Fichera":        {cube, less(Box, corner), 0.875, 6, estimated},
	} {
		for _, scale := range []float64{1, 1e-6, 1e6} {
			axes := slices.Clone(c.axes)
			for i := range axes {
				axes[i].Min, axes[i].Max = axes[i].Min*scale, axes[i].Max*scale
			}
			d, dimension := must(NewDomain(axes, scaled(c.shape, scale))), float64(len(axes))
			expect(t, name+": volume", d.Whole().Measure(), c.volume*math.Pow(scale, dimension), 2*estimated)
			expect(t, name+": boundary", d.Boundary().Measure(), c.area*math.Pow(scale, dimension-1), c.accuracy)
			const n = 10_000
			points, flux := d.Boundary().Sample(n, 1, LowDiscrepancy), 0.0
			for i := range n {
				for axis := range axes {
					flux += points.Coordinates[axis][i] * points.Normals[axis][i] / n / dimension
				}
				if p := points.At(i); i%7 == 0 && (!d.Contains(p) || !d.Boundary().Contains(p)) {
					t.Fatalf("%s: its own point %v is not in it", name, p)
				}
			}
			expect(t, name+": flux", flux*d.Boundary().Measure(), c.volume*math.Pow(scale, dimension), estimated)
		}
	}
}

func scaled(s *Shape, factor float64) *Shape {
	if s == nil || s == Box {
		return s
	}
	times := func(values ...float64) []float64 {
		values = slices.Clone(values)
		for i := range values {
			values[i] *= factor
		}
		return values
	}
	switch solid := s.solid.(type) {
	case brick:
		return must(Brick(times(solid.lo...), times(solid.hi...)))
	case ellipsoid:
		return must(newEllipsoid(times(solid.centre...), times(solid.radii...)))
	case polygon:
		var flat []float64
		for _, vertex := range solid {
			flat = append(flat, times(vertex[:]...)...)
		}
		return must(Polygon(flat))
	}
	return Combine(scaled(s.left, factor), s.operator, scaled(s.right, factor))
}

func TestPlaces(t *testing.T) {
	hole, step, inclusion := disk(4, 2, 1), rect(10, 0, 12, 1), disk(0, 2, 1)
	plate := must(NewDomain(space(0, 12, 0, 4), less(less(Box, hole), step)))
	rod := must(NewDomain([]Axis{{Min: 0, Max: 5}, {Min: 0, Max: 2, Space: true}}, nil))
	ball := must(Ball(0, 0, 0, 1))
	room := must(NewDomain(space(-2, 2, -2, 2, -2, 2), less(Box, ball)))
	channel := must(NewDomain([]Axis{{0, 3, true, true}, {0, 1, true, false}}, nil))
	wedge := must(NewDomain(space(0, 4, 0, 3), must(Polygon([]float64{0, 0, 4, 0, 0, 3}))))
	rest := func(d *Domain, clauses ...Clause) Clause {
		return Clause{Boundary: true, Except: []*Region{must(d.Place(clauses...))}}
	}
	type clauses = []Clause
	for name, c := range map[string]struct {
		domain    *Domain
		clauses   clauses
		dimension int
		measure   float64 // 0 if it has no points
		normal    bool
	}{
		"face":               {plate, clauses{where(Bound{0, Equal, 0})}, 1, 4, true},
		"face less a step":   {plate, clauses{where(Bound{1, Equal, 0})}, 1, 10, true},
		"slice through hole": {plate, clauses{where(Bound{0, Equal, 4})}, 1, 2, true},
		"slice along a step": {plate, clauses{where(Bound{1, Equal, 1})}, 1, 12, true},
		"short part":         {plate, clauses{where(Bound{0, Equal, 0}, Bound{1, Below, 1e-5})}, 1, 1e-5, true},
		"corner":             {plate, clauses{where(Bound{0, Equal, 0}, Bound{1, Equal, 0})}, 0, 1, false},
		"point on a face":    {plate, clauses{where(Bound{0, Equal, 0}, Bound{1, Equal, 1})}, 0, 1, true},
		"removed corner":     {plate, clauses{where(Bound{0, Equal, 12}, Bound{1, Equal, 0})}, 0, 0, false},
		"point in the hole":  {plate, clauses{where(Bound{0, Equal, 4}, Bound{1, Equal, 2})}, 0, 0, false},
		"beyond":             {plate, clauses{where(Bound{0, Equal, 13})}, 0, 0, false},
		"strictly before":    {plate, clauses{where(Bound{0, Below, 0})}, 0, 0, false},
		"one empty clause":   {plate, clauses{{}, where(Bound{0, Above, 12})}, 0, 0, false},
		"inside a hole":      {plate, clauses{{Inside: []*Shape{disk(4, 2, 0.5)}}}, 0, 0, false},
		"half a hole":        {plate, clauses{on(hole, Bound{0, Above, 4})}, 1, math.Pi, true},
		"points of a hole":   {plate, clauses{on(hole, Bound{1, Equal, 2})}, 0, 2, true},
		"tangent to a hole":  {plate, clauses{on(hole, Bound{0, Equal, 5})}, 0, 1, true},
		"step":               {plate, clauses{on(step)}, 1, 3, true},
		"box":                {plate, clauses{on(Box)}, 1, 29, true},
		"interface":          {plate, clauses{on(inclusion)}, 1, math.Pi, true},
		"boundary on a face": {plate, clauses{boundary(Bound{0, Equal, 0})}, 1, 4, true},
		"boundary at most":   {plate, clauses{boundary(Bound{0, AtMost, 0})}, 1, 4, true},
		"boundary strictly":  {plate, clauses{boundary(Bound{0, Above, 0}, Bound{0, Below, 1})}, 1, 2, true},
		"overlapping union":  {plate, clauses{where(Bound{0, Equal, 0}), boundary()}, 1, 32 + 2*math.Pi, true},
		"rest":               {plate, clauses{rest(plate, on(hole), where(Bound{0, Equal, 0}, Bound{1, Below, 1}))}, 1, 31, true},
		"rest of a volume":   {plate, clauses{rest(plate, where(Bound{0, Below, 6}))}, 1, 16, true},
		"no rest":            {plate, clauses{rest(plate, boundary())}, 0, 0, false},
		"slanted side":       {wedge, clauses{{Lines: []Line{{-3, -4, -12}}}}, 1, 5, true},
		"slanted slice":      {wedge, clauses{{Lines: []Line{{3, -4, 0}}}}, 1, 2.5, true},
		"rest of a wedge":    {wedge, clauses{rest(wedge, Clause{Lines: []Line{{3, 4, 12}}})}, 1, 7, true},
		"line beyond":        {wedge, clauses{{Lines: []Line{{1, 1, 5}}}}, 0, 0, false},
		"start":              {rod, clauses{where(Bound{0, Equal, 0})}, 1, 2, false},
		"ends":               {rod, clauses{boundary()}, 1, 10, true},
		"rest after a start": {rod, clauses{rest(rod, where(Bound{0, Equal, 0}))}, 1, 10, true},
		"rest after a time":  {rod, clauses{rest(rod, where(Bound{1, Equal, 0}, Bound{0, Below, 2.5}))}, 1, 7.5, true},
		"circle of a sphere": {room, clauses{on(ball, Bound{2, Equal, 0.6})}, 1, 1.6 * math.Pi, true},
		"poles":              {room, clauses{on(ball, Bound{0, Equal, 0}, Bound{1, Equal, 0})}, 0, 2, true},
		"edge":               {room, clauses{where(Bound{0, Equal, 2}, Bound{1, Equal, 2})}, 1, 4, false},
		"periodic":           {channel, clauses{boundary()}, 1, 6, true},
	} {
		r, err := c.domain.Place(c.clauses...)
		if empty := errors.Is(err, ErrEmpty); empty || c.measure == 0 {
			if empty != (c.measure == 0) {
				t.Errorf("%s: the error is %v", name, err)
			}
			continue
		}
		expect(t, name, r.Measure(), c.measure, 1e-3)
		if r.Dimension() != c.dimension || r.HasNormal() != c.normal {
			t.Errorf("%s has dimension %d and normal %v", name, r.Dimension(), r.HasNormal())
		}
		for _, points := range []Points{r.Sample(97, 3, LowDiscrepancy), r.Sample(97, 3, Random), r.Corners()} {
			for i := range points.Len() {
				if p := points.At(i); !r.Contains(p) || !c.domain.Contains(p) {
					t.Fatalf("%s: its own point %v is not in it", name, p)
				}
			}
		}
	}
}

func TestNormalsOfSlicesAndInterfaces(t *testing.T) {
	inclusion := disk(0.75, 0.25, 0.1)
	d := must(NewDomain(space(0, 1, 0, 1), less(Box, rect(0, 0.5, 0.5, 1))))
	slice := must(d.Place(where(Bound{0, Equal, 0.5}))).Sample(50, 1, LowDiscrepancy)
	circle := must(d.Place(on(inclusion))).Sample(50, 1, LowDiscrepancy)
	for i := range 50 {
		// Above the middle the slice is a wall, with the domain on its right.
		expect(t, "the slice's normal", slice.Normals[0][i], math.Copysign(1, 0.5-slice.Coordinates[1][i]), 0)
		expect(t, "the interface's normal", circle.Normals[0][i], (circle.Coordinates[0][i]-0.75)/0.1, 1e-12)
	}
}

func TestCorners(t *testing.T) {
	square := must(NewDomain(space(0, 1, 0, 1), nil))
	lid := must(square.Place(where(Bound{1, Equal, 1})))
	for name, c := range map[string]struct {
		region *Region
		want   int
	}{
		"square":       {square.Whole(), 4},
		"sides":        {square.Boundary(), 8},
		"open end":     {must(square.Place(where(Bound{0, Equal, 0}, Bound{1, Below, 1}))), 1},
		"below a lid":  {must(square.Place(Clause{Boundary: true, Except: []*Region{lid}})), 4},
		"L":            {must(NewDomain(space(0, 1, 0, 1), less(Box, rect(0.5, 0.5, 1, 1)))).Boundary(), 12},
		"circle":       {must(NewDomain(space(-2, 2, -2, 2), disk(0, 0, 1))).Boundary(), 0},
		"ten-cube":     {must(NewDomain(space(slices.Repeat([]float64{0, 1}, 10)...), nil)).Boundary(), 0},
		"sharp corner": {must(NewDomain(space(0, 1, 0, 1), must(Polygon([]float64{0, 0, 1, 0.1, 1, 0.11})))).Boundary(), 6},
	} {
		if got := c.region.Corners().Len(); got != c.want {
			t.Errorf("%s has %d corners, want %d", name, got, c.want)
		}
	}
}

func TestContainsAndInSolid(t *testing.T) {
	d := must(NewDomain(space(0, 2*math.Pi, 0, 4), less(less(Box, disk(4, 2, 1)), rect(0, 0, 1, 1))))
	for _, c := range []struct {
		x, y            float64
		contains, solid bool
	}{
		{2, 2, true, false}, {6.28319, 4, true, false}, {6.284, 4, false, false}, {4, 2, false, true}, {5, 2, true, false},
		{0, 0.5, false, false}, {0.5, 0.5, false, true}, {1, 0, true, false}, {-1, 3, false, false}, {math.NaN(), 3, false, false},
	} {
		if p := []float64{c.x, c.y}; d.Contains(p) != c.contains || d.inSolid(p) != c.solid {
			t.Errorf("%v: Contains is %v and inSolid %v", p, d.Contains(p), d.inSolid(p))
		}
	}
}

func TestSmallPartsAreNotStarved(t *testing.T) {
	hole := disk(0.5, 0.5, 1e-4)
	holed, strip := must(NewDomain(space(0, 1, 0, 1), less(Box, hole))), must(NewDomain(space(0, 1e-6, 0, 1e6), nil))
	for d, part := range map[*Domain]Clause{holed: on(hole), strip: where(Bound{1, Equal, 0})} {
		points, region, count := d.Boundary().Sample(200, 1, LowDiscrepancy), must(d.Place(part)), 0
		for i := range points.Len() {
			if region.Contains(points.At(i)) {
				count++
			}
		}
		if count < 20 {
			t.Errorf("a small part has %d of 200 points", count)
		}
	}
}

// The mean of Π 2x over the unit cube is 1. Independent points would miss it by √(((4/3)^d − 1)/n).
func TestEvenPointsBeatChance(t *testing.T) {
	const n, seeds = 1000, 20
	for _, dimension := range []int{1, 2, 3, 5, 10} {
		whole, squares := must(NewDomain(space(slices.Repeat([]float64{0, 1}, dimension)...), nil)).Whole(), 0.0
		for seed := range uint64(seeds) {
			points, mean := whole.Sample(n, seed, LowDiscrepancy), 0.0
			for i := range n {
				product := 1.0
				for _, x := range points.At(i) {
					product *= 2 * x
				}
				mean += product / n
			}
			squares += (mean - 1) * (mean - 1) / seeds
		}
		if chance := (math.Pow(4.0/3, float64(dimension)) - 1) / n; squares > chance/float64(1+100/(dimension*dimension)) {
			t.Errorf("in %d dimensions the mean squared error is %.2g, and that of chance %.2g", dimension, squares, chance)
		}
	}
}

func TestSamplesDependOnTheirArgumentsAlone(t *testing.T) {
	d := must(NewDomain(space(0, 1, 0, 1), less(Box, disk(0.5, 0.5, 0.2))))
	for _, r := range []*Region{d.Whole(), d.Boundary()} {
		for _, method := range []Method{LowDiscrepancy, Random} {
			for _, n := range []int{2, 3, 100} {
				x := func(seed uint64) []float64 { return slices.Concat(r.Sample(n, seed, method).Coordinates...) }
				if len(x(1)) != 2*n || !slices.Equal(x(1), x(1)) || slices.Equal(x(1), x(2)) {
					t.Errorf("%d points by method %d do not follow the seed", n, method)
				}
			}
		}
	}
}

// Rectangles on a coarse grid coincide in every way, and counting cells gives the exact perimeter.
func TestRandomRectanglesAgainstCountedCells(t *testing.T) {
	const size = 5
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		var cells [size + 2][size + 2]bool
		shape := Box
		paint := func(change func(x, y int, was bool) bool) {
			for i := range size * size {
				cell := &cells[1+i/size][1+i%size]
				*cell = change(i/size, i%size, *cell)
			}
		}
		paint(func(int, int, bool) bool { return true })
		for range 4 {
			x0, y0, operator := random.IntN(size), random.IntN(size), []Operator{Difference, Difference, Union}[random.IntN(3)]
			x1, y1 := x0+1+random.IntN(size-x0), y0+1+random.IntN(size-y0)
			shape = Combine(shape, operator, rect(float64(x0)*0.1, float64(y0)*0.1, float64(x1)/10, float64(y1)/10))
			paint(func(x, y int, was bool) bool {
				if x < x0 || x >= x1 || y < y0 || y >= y1 {
					return was
				}
				return operator == Union
			})
		}
		perimeter := 0.0
		for i := range (size + 1) * (size + 1) {
			x, y := i/(size+1), i%(size+1)
			for _, next := range []bool{cells[x+1][y], cells[x][y+1]} {
				if cells[x][y] != next {
					perimeter += 0.1
				}
			}
		}
		if d, err := NewDomain(space(0, 0.5, 0, 0.5), shape); err == nil {
			expect(t, "the perimeter", d.Boundary().Measure(), perimeter, exact)
		} else if perimeter > 0 {
			t.Errorf("a domain with the perimeter %g: %v", perimeter, err)
		}
	}
}

func TestBadPrimitives(t *testing.T) {
	for name, build := range map[string]func() (*Shape, error){
		"flat brick": func() (*Shape, error) { return Brick([]float64{0, 0}, []float64{1, 0}) },
		"no radius":  func() (*Shape, error) { return Ball(0, 0, 0, -1) },
		"bow tie":    func() (*Shape, error) { return Polygon([]float64{0, 0, 2, 2, 2, 0, 0, 1}) },
		"line":       func() (*Shape, error) { return Polygon([]float64{0, 0, 1, 1, 2, 2}) },
	} {
		if _, err := build(); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}

func BenchmarkSample(b *testing.B) {
	d := must(NewDomain(append([]Axis{{Min: 0, Max: 16}}, space(-2.5, 7.5, -2.5, 2.5)...), less(Box, disk(0, 0, 0.5))))
	for name, r := range map[string]*Region{"whole": d.Whole(), "boundary": d.Boundary()} {
		b.Run(name, func(b *testing.B) {
			sampler := r.NewSampler(LowDiscrepancy)
			for b.Loop() {
				sampler.Sample(256, 1)
			}
		})
	}
}
