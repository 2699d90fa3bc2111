package problem

import (
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
)

// Regions returns the term's region, or none for the whole domain, which is several times quicker to test.
// Points from a file stand for the whole domain too.
func (t Term) Regions() []*geom.Region {
	if t.Place == "domain" || t.Region.Listed() {
		return nil
	}
	return []*geom.Region{t.Region}
}

// Support returns the volumes whose equations hold every field of e: where e has a meaning. None stands
// for the whole domain, as for a field that has equations on slices only.
func (s *System) Support(e diff.Expr) (regions []*geom.Region) {
	for _, term := range s.Equations {
		present := map[string]bool{}
		for _, relation := range term.Relations {
			for _, field := range diff.Find(diff.KindField, relation.Left, relation.Right) {
				present[field.Name()] = true
			}
		}
		absent := func(field diff.Expr) bool { return !present[field.Name()] }
		if term.Region.Dimension() == len(s.Coordinates) && !slices.ContainsFunc(diff.Find(diff.KindField, e), absent) {
			if term.Regions() == nil {
				return nil
			}
			regions = append(regions, term.Regions()...)
		}
	}
	return regions
}
