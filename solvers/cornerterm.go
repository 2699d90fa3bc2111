package solvers

import (
	"slices"

	"github.com/jetpinn/jetpinn/solvers/problem"
)

// cornerSources returns Dockhorn's corner term: the equations and conditions again, at the ends and vertices of the
// conditions' places, with train.corner_weight times their weights. Nothing is filtered there.
func cornerSources(system *problem.System) (sources []*source, err error) {
	if system.Train.CornerWeight == 0 {
		return nil, nil
	}
	add := func(s *source, rows columns) {
		if rows.len() == 0 || s.group != nil || len(rows) < len(s.leaves) {
			return
		}
		for _, r := range s.relations {
			r.name, r.given = r.name+" at corners", r.given*system.Train.CornerWeight
		}
		s.rows, s.atCorners = rows[:len(s.leaves)], true
		sources = append(sources, s)
	}
	var corners [][]float64
	for _, term := range system.Conditions {
		points := term.Region.Corners()
		add(placeSource(system, Condition, term), slices.Concat(points.Coordinates, points.Normals))
		for i := range points.Len() {
			corners = append(corners, points.At(i))
		}
	}
	slices.SortFunc(corners, slices.Compare)
	for _, term := range system.Equations {
		rows := make(columns, len(system.Coordinates))
		for _, corner := range slices.CompactFunc(slices.Clone(corners), slices.Equal) {
			for axis := 0; axis < len(rows) && term.Region.Contains(corner); axis++ {
				rows[axis] = append(rows[axis], corner[axis])
			}
		}
		add(placeSource(system, Equation, term), rows)
	}
	if sources == nil {
		return nil, system.Errorf("train.corner_weight", "no condition's place has a corner")
	}
	return sources, nil
}
