package solvers

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/nn"
)

// Misses are residuals over their relations' scales.
const (
	closeMiss = 1e-4
	grossMiss = 1e-2
)

const unreliable = "Do not rely on this solution before you have read the warnings."

// finding is how one relation fares on points that neither trained the weights nor chose them.
type finding struct {
	*relation
	source *source
	// fresh and trained are the misses of the window that is worst on fresh points, and worst is where.
	fresh, trained float64
	worst          string
	// meanSquare is over all windows, in the user's units.
	meanSquare float64
	// pattern is the correlation between the residuals of neighbouring observations.
	pattern float64
}

// judge sets the result's terms and verdict, and adds warnings of what looks wrong.
func judge(result *Result, fits []*fit) error {
	findings := make([]finding, len(fits[0].relations))
	driven := false
	for _, f := range fits {
		sizes, drives, err := f.trueSizes()
		if err != nil {
			return err
		}
		driven = driven || drives
		f.examine(findings, sizes, 1/float64(len(fits)))
	}
	var worst *finding
	for i := range findings {
		n := &findings[i]
		kind := n.kind
		if n.source.atCorners {
			kind = Corner
		}
		result.Terms = append(result.Terms, Term{n.name, kind, n.text, n.source.place, min(math.Sqrt(n.meanSquare), math.MaxFloat64), n.scale, n.weight})
		if warning := n.warning(fits[0]); warning != "" {
			result.Warnings = append(result.Warnings, warning)
		}
		if n.kind != Data && (worst == nil || n.fresh > worst.fresh) {
			worst = n
		}
	}
	collapsed, err := fits[len(fits)-1].collapse(result.Model, worst, driven)
	if collapsed != "" {
		result.Warnings = append(result.Warnings, collapsed)
	}
	switch {
	case len(result.Warnings) > len(result.System.Warnings):
		result.Verdict = unreliable
	case worst == nil:
		result.Verdict = "The fields are fitted to the data alone."
	case worst.fresh < closeMiss:
		result.Verdict = fmt.Sprintf("On fresh points, every equation and condition holds to %.0e of its size.", worst.fresh)
	default:
		result.Verdict = fmt.Sprintf("On fresh points, the equations and conditions hold roughly: %s is off by %.2g %% of its size.", worst.name, 100*worst.fresh)
	}
	if len(result.Warnings) == len(result.System.Warnings) && len(result.Warnings) > 0 {
		result.Verdict += " That is for the problem as stated: read the warnings about it."
	}
	return err
}

// examine adds what fresh points show of the fit, which covers a share of the whole.
func (f *fit) examine(findings []finding, sizes []float64, share float64) {
	fresh, index := f.testFeed(f.compile("float64"), 4096, streamVerdict), 0
	for i, s := range fresh.streams {
		for j, residuals := range fresh.objective.Residuals(f.trial.weights, i) {
			n, r := &findings[index], s.relations[j]
			miss := floats.Norm(residuals, 2) / math.Sqrt(float64(len(residuals)))
			if !finite(miss) {
				miss = math.MaxFloat64
			}
			n.meanSquare += share * square(miss*r.scale)
			magnify := max(1, r.scale/sizes[index])
			if miss *= magnify; miss >= n.fresh {
				at := floats.MaxIdx(residuals)
				if low := floats.MinIdx(residuals); -residuals[low] > residuals[at] {
					at = low
				}
				n.relation, n.source, n.fresh, n.trained, n.worst = r, s.source, miss, miss, s.describe(s.points, at)
				if len(f.best.training) > 0 {
					n.trained = magnify * math.Sqrt(f.best.training[index])
				}
			}
			if s.kind == Data {
				n.pattern = f.pattern(s.points, residuals)
			}
			index++
		}
	}
}

// warning says what is wrong with a relation, if anything. Where there are data, equations are expected to give a little.
func (n *finding) warning(f *fit) string {
	const overfitted = 10
	gross, label := grossMiss, fmt.Sprintf("%s (%s)", n.name, n.text)
	advice := "try more --time, and check that the conditions can all hold"
	if len(f.system.Data) > 0 {
		gross, advice = 10*gross, "the data may contradict it, or it needs more --time"
	}
	if f.balances() && f.physics == 1 && !f.automatic() {
		advice += "; with iterations, stages or lagrangian_step set, its weight is not raised to suit noisy data, so raise it under [weights]"
	}
	if n.source.handed != nil {
		label = "the join between two windows of time, for " + label + ","
	}
	size, unexplained := n.fresh*n.scale, 0.95
	if n.source.rows.len() < fewestForPattern {
		unexplained = 0.6
	}
	spread := n.spread // of the quantity in any set, since one set may lie where it hardly varies
	for _, r := range f.relations {
		if r.kind == Data && r.text == n.text {
			spread = max(spread, r.spread)
		}
	}
	switch {
	case n.fresh > gross/3 && n.fresh > overfitted*n.trained && n.source.rows == nil && n.source.freedom() > 0:
		return fmt.Sprintf("the points are overfitted: %s is %.0f times further off between its training points than on them; try more --time, or more train.points", label, n.fresh/n.trained)
	case n.kind == Data && n.source.heldOut != nil && n.fresh > gross && n.fresh > overfitted/3*n.trained:
		return fmt.Sprintf("the data are overfitted: %s is %.0f times further off on the rows held out than on the others", label, n.fresh/n.trained)
	case n.kind == Data && n.sigma > 0 && size > 2*n.sigma:
		return fmt.Sprintf("the data and the equations disagree: %s is missed by %.3g, which is %.1f times its sigma, and most at %s", label, size, size/n.sigma, n.worst)
	case n.kind == Data && n.pattern > systematic && size > gross*spread && n.fresh > closeMiss:
		return fmt.Sprintf("the data and the equations disagree: %s is missed by %.3g, in a pattern that noise would not make, and most at %s", label, size, n.worst)
	case n.kind == Data && spread > 0 && size > unexplained*spread && n.sigma == 0:
		return fmt.Sprintf("the data and the equations disagree: %s is missed by %.3g, which is nearly as much as its values vary, and most at %s", label, size, n.worst)
	case n.kind != Data && n.fresh > gross:
		return fmt.Sprintf("%s is not met: it is off by %.2g %% of its size, and most at %s; %s", label, 100*min(n.fresh, 1e100), n.worst, advice)
	}
	return ""
}

// collapse warns of fields that are all constant in the later half of time, or everywhere when nothing drives them.
// Fields that have settled are told from those that have collapsed by whether the relations hold closely.
func (f *fit) collapse(model *nn.Model, worst *finding, driven bool) (string, error) {
	const flat, faded = 1e-4, 0.03 // beside the scale, and beside the range over all of time
	points, late := columns(f.whole.Domain.Whole().Sample(512, streamVerdict, 0).Coordinates), []int(nil)
	time := timeAxis(f.whole)
	for i := range points.len() {
		if time >= 0 && 2*points[time][i] > f.whole.Coordinates[time].Min+f.whole.Coordinates[time].Max {
			late = append(late, i)
		}
	}
	var fields []diff.Expr
	for _, name := range model.Fields {
		fields = append(fields, diff.Field(name))
	}
	values, err := predict(model, points, fields)
	if err != nil || worst == nil {
		return "", err
	}
	flatIn := func(part columns, size func(field int) float64) bool {
		for i, column := range part {
			if _, spread := meanAndSpread(column); spread > size(i) {
				return false
			}
		}
		return true
	}
	names := strings.Join(model.Fields, ", ")
	if !driven && flatIn(values, func(i int) float64 {
		return flat * max(f.scales[model.Fields[i]].scale, math.SmallestNonzeroFloat64)
	}) {
		return fmt.Sprintf("the solution is trivial: %s came out constant; if that is wrong, the conditions allow it, so add one that rules it out", names), nil
	}
	early := func(i int) float64 { return faded * (slices.Max(values[i]) - slices.Min(values[i])) }
	if late != nil && worst.fresh > grossMiss/3 && flatIn(values.pick(late), early) {
		return fmt.Sprintf("the solution may have collapsed to a trivial one: nothing varies in %s in the later half of time, and %s is not met closely; try more --time or train.windows", names, worst.name), nil
	}
	return "", nil
}
