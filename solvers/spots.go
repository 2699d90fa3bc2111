package solvers

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
)

// drive returns the part of a residual that holds no field: a source, or a given value.
func drive(residual diff.Expr) diff.Expr {
	return diff.Add(slices.DeleteFunc(slices.Clone(diff.Summands(residual)), func(e diff.Expr) bool { return e.Has(diff.KindField) })...)
}

// findSpots returns points at which the source's relations are driven far harder than elsewhere, or nil.
// A few thousand points can all miss a narrow source, and then nothing would show that the solution lacks it.
// Drives need no network, so they can be scanned far more finely.
func (s *source) findSpots() (spots columns) {
	const (
		rounds, each = 32, 4096
		narrow       = 256 // points of them all, that hold over half of the variance
	)
	var drives []diff.Expr
	for _, r := range s.relations {
		if e := drive(r.stated); e.Has(diff.KindCoordinate) && !e.Has(diff.KindVariable|diff.KindBar) {
			drives = append(drives, e)
		}
	}
	if drives == nil || s.rows != nil || s.freedom() == 0 || s.region.Listed() {
		return nil
	}
	scan, tabulator, values := newStream(s, each, geom.LowDiscrepancy, nil), diff.NewTabulator(s.leaves, drives), columns(nil).resize(len(drives), each)
	random, totals := newRandom(0, streamScales), make([]float64, len(drives))
	// Each round keeps its share of the narrow points.
	peaks, held, picked := make([]columns, len(drives)), make([]float64, len(drives)), make([]int, 0, narrow/rounds)
	for range rounds {
		scan.drawFromRegion(each, random)
		tabulator.Fill(values, scan.points, each)
		for j, column := range values {
			floats.AddConst(-floats.Sum(column)/each, column)
			floats.Mul(column, column)
			total := floats.Sum(column)
			for totals[j], picked = totals[j]+total, picked[:0]; len(picked) < cap(picked); {
				i := floats.MaxIdx(column)
				if !(column[i] > 16*total/each) { // which stops at NaN too
					break
				}
				held[j], picked, column[i] = held[j]+column[i], append(picked, i), 0
			}
			peaks[j] = peaks[j].gather(scan.points, picked)
		}
	}
	for j := range drives {
		if held[j] > totals[j]/2 {
			spots = spots.join(peaks[j])
		}
	}
	return spots
}
