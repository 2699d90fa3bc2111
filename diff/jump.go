package diff

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/jetpinn/jetpinn/kernels"
)

// jump looks for a coefficient in e that jumps along a space coordinate, inside the axes' ranges.
// A coefficient is a branch on position that stands with a field, or that is constant on each side.
func (p *parser) jump(at token, e Expr, coordinate string) (where float64, found bool) {
	s := p.scope
	axis := s.Axes[s.axis(coordinate)]
	if !axis.Space || axis.Min >= axis.Max {
		return 0, false
	}
	for _, part := range Find(KindOperation, e) {
		args, isBranch := part.is(kernels.OpSelect)
		if !isBranch || args[0].Has(KindField) {
			continue
		}
		p.spend(at, Operations(part))
		if slices.Contains(Find(KindCoordinate, args[0]), Coordinate(coordinate)) && (e.Has(KindField) || D(part, coordinate) == zero) {
			if where, found = s.jumpOfBranch(args[0], args[1], args[2], axis, func(work int) { p.spend(at, work) }); found {
				return where, true
			}
		}
	}
	return 0, false
}

// jumpOfBranch follows random lines along the axis to where the condition changes, and compares the branches there.
// A small inclusion meets few lines, so many are scanned, but only the first few that cross are looked at closely.
func (s *Scope) jumpOfBranch(condition, yes, no Expr, along Axis, spend func(work int)) (where float64, found bool) {
	const lines, closeLooks, cells = 2048, 16, 127
	random := rand.New(rand.NewPCG(1, 1))
	condition, gap := Unfiltered(condition)[0], Sub(yes, no)
	size := Operations(condition)
	l := line{along: along, values: map[Expr]float64{}}
	leaves, scanned := Find(leafKinds, condition, gap), Find(leafKinds, condition)
	scanner, sides, columns := NewTabulator(scanned, []Expr{condition}), make([]float64, cells+1), make([][]float64, len(scanned))
	for j := range columns {
		columns[j] = make([]float64, cells+1)
	}
	positions := columns[slices.Index(scanned, Coordinate(along.Name))]
	for i := range positions {
		positions[i] = along.Min + (along.Max-along.Min)*float64(i)/cells
	}
	for tried, crossed := 0, 0; tried < lines && crossed < closeLooks; tried++ {
		spend(1 + size/16 + len(leaves)/16)
		for _, leaf := range leaves {
			l.values[leaf] = s.draw(leaf, random)
		}
		for j, leaf := range scanned {
			if value := l.values[leaf]; leaf != Coordinate(along.Name) {
				for i := range columns[j] {
					columns[j][i] = value
				}
			}
		}
		scanner.Fill([][]float64{sides}, columns, len(sides))
		if len(scanned) == 1 || slices.Contains(sides, 1-sides[0]) {
			crossed++
		}
		for cell := range cells {
			if sides[cell] == sides[cell+1] {
				continue
			}
			spend(size)
			if where, found = l.jumpBetween(condition, gap, positions[cell], positions[cell+1]); found {
				return where, true
			}
		}
	}
	return 0, false
}

// draw returns a random value for a leaf: in its range if it is an axis, and otherwise between 0 and 1.
func (s *Scope) draw(leaf Expr, random *rand.Rand) float64 {
	if i := s.axis(leaf.Name()); i >= 0 && leaf.Kind() == KindCoordinate {
		return s.Axes[i].Min + random.Float64()*(s.Axes[i].Max-s.Axes[i].Min)
	}
	return random.Float64()
}

// line holds every leaf fixed but one coordinate.
type line struct {
	along  Axis
	values map[Expr]float64
}

func (l line) at(e Expr, x float64) float64 {
	l.values[Coordinate(l.along.Name)] = x
	return Eval(e, func(leaf Expr) float64 { return l.values[leaf] })
}

// jumpBetween bisects to where the condition changes, and reports whether the gap between the branches is open there.
func (l line) jumpBetween(condition, gap Expr, low, high float64) (where float64, found bool) {
	const halvings, tolerance = 60, 1e-6
	side, width := l.at(condition, low), high-low
	if l.at(condition, high) == side { // the scan rounded differently
		return 0, false
	}
	size := math.Abs(l.at(gap, low)) + math.Abs(l.at(gap, high))
	for range halvings {
		if middle := (low + high) / 2; l.at(condition, middle) == side {
			low = middle
		} else {
			high = middle
		}
	}
	interior := min(high-l.along.Min, l.along.Max-high) > tolerance*width
	return high, interior && math.Abs(l.at(gap, high)) > tolerance*size
}
