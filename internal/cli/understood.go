package cli

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// understood states a compiled problem. Its warnings come last, where they stay on the screen.
func understood(stated *problem.Problem, s *problem.System) []byte {
	var page page
	if s.Title != "" {
		page.table(oneLine(s.Title))
	}
	section(&page, "Coordinates", s.Coordinates, describeCoordinate)
	page.table(fmt.Sprintf("Domain: %s (%s)", oneLine(cmp.Or(stated.Domain.Shape, "box")), describeRegion(s.Domain.Whole())))
	section(&page, "Fields", s.Fields, describeField)
	section(&page, "Unknowns", s.Unknowns, describeUnknown)
	section(&page, "Constants", slices.Sorted(maps.Keys(s.Definitions)), func(name string) string {
		return name + " = " + oneLine(s.Definitions[name])
	})
	describeTerms(&page, "Equations", s.Equations)
	describeTerms(&page, "Conditions", s.Conditions)
	for i, set := range s.Data {
		describeSet(&page, "Data", stated.Data[i], set, s.Coordinates)
	}
	for i, set := range s.Tests {
		describeSet(&page, "Test values", stated.Tests[i], set, s.Coordinates)
	}
	section(&page, "Exact solution, only scored", s.Exact, func(t problem.Truth) string { return oneLine(t.Text) + " = " + expression(t.Value) })
	page.table("Filter: " + describeFilter(s.Filter))
	section(&page, "Networks (the run chooses what is not stated)", s.Networks, describeNetwork)
	if section(&page, "Warnings", s.Warnings, oneLine); len(s.Warnings) == 0 {
		page.table("No warnings.")
	}
	return page.Bytes()
}

func describeCoordinate(c problem.Coordinate) string {
	role := "space"
	if c.Input {
		role = "input"
	} else if c.IsTime() {
		role = "time"
	}
	if c.Periodic {
		role += ", periodic"
	}
	return fmt.Sprintf("%s\t%.10g to %.10g\t%s", c.Name, c.Min, c.Max, role)
}

func describeField(f problem.Field) string {
	text := f.Name
	if f.Output != diff.Field(f.Name) {
		text += ", built from the network's values as " + expression(f.Output)
	}
	switch f.Gauge {
	case "constant":
		text += ", fixed only up to a constant"
	case "time":
		text += ", fixed only up to a function of time"
	}
	return text
}

func describeUnknown(u problem.Parameter) string {
	text := fmt.Sprintf("%s\tstarts at %.10g", u.Name, u.Start)
	if !math.IsInf(u.Min, 0) {
		text += fmt.Sprintf(", at least %.10g", u.Min)
	}
	if !math.IsInf(u.Max, 0) {
		text += fmt.Sprintf(", at most %.10g", u.Max)
	}
	return text
}

func describeRegion(r *geom.Region) string {
	text := fmt.Sprintf("dimension %d, measure %.4g", r.Dimension(), r.Measure())
	if r.Dimension() == 0 {
		text = fmt.Sprintf("%.0f point(s)", r.Measure())
	}
	if r.HasNormal() {
		text += ", with a normal"
	}
	return text
}

var barCall = regexp.MustCompile(`\bbar\(`)

// describeTerms gives each relation as written and, if that differs by more than spaces, as it was read.
func describeTerms(page *page, kind string, terms []problem.Term) {
	bare := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, term := range terms {
		section(page, fmt.Sprintf("%s on %s (%s)", kind, oneLine(term.Place), describeRegion(term.Region)), term.Relations, func(r problem.Relation) string {
			text := oneLine(r.Name) + "\t" + oneLine(r.Text) + describeWeight(r.Weight)
			read := expression(r.Left) + " = " + expression(r.Right)
			if term.Quadrature != nil { // Its integrals are held as bar().
				read = barCall.ReplaceAllString(read, "integral(")
			}
			if bare(read) != bare(r.Text) {
				text += "\n    that is\t" + read
			}
			return text
		})
	}
}

// expression writes out an expression, up to a length that can be read.
func expression(e diff.Expr) string { return shortened(e.String(), 600) }

func describeWeight(weight float64) string {
	if weight == 1 {
		return ""
	}
	return fmt.Sprintf("  (weight %g)", weight)
}

func describeSet(page *page, kind string, stated problem.Data, set problem.Dataset, coordinates []problem.Coordinate) {
	source := func(name string) string {
		if formula, ok := stated.Columns[name]; ok {
			return oneLine(name) + "\t= " + oneLine(fmt.Sprint(formula))
		}
		return name + "\tmatched by name"
	}
	var rows []string
	for i, c := range coordinates {
		rows = append(rows, source(c.Name)+"\t"+describeValues(set.Points[i]))
	}
	for _, o := range set.Observed {
		row := source(o.Text) + "\t" + describeValues(o.Values)
		if o.Sigma > 0 {
			row += fmt.Sprintf(", sigma %g", o.Sigma)
		}
		rows = append(rows, row+describeWeight(o.Weight))
	}
	heading := fmt.Sprintf("%s %s, from %s: %d row(s) used, %d skipped, %d outside",
		kind, oneLine(set.Name), oneLine(set.File), len(set.Points[0]), set.Skipped, set.Outside)
	if stated.Where != "" {
		heading += "; only where " + oneLine(stated.Where)
	}
	if stated.Sample > 0 {
		heading += "; a random sample"
	}
	if stated.Noise > 0 {
		heading += fmt.Sprintf("; noise of %g standard deviations added", stated.Noise)
	}
	section(page, heading, rows, func(row string) string { return row })
}

func describeValues(values []float64) string {
	given := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	text := fmt.Sprintf("%.6g to %.6g", slices.Min(given), slices.Max(given))
	if missing := len(values) - len(given); missing > 0 {
		text += fmt.Sprintf(", %d missing", missing)
	}
	return text
}

func describeFilter(f problem.Filter) string {
	if !f.Active() && f.Auto == nil {
		return "none"
	}
	parts := []string{cmp.Or(f.Kind, "gaussian"), fmt.Sprintf("%d points a side", f.Stencil().Points)}
	for _, name := range slices.Sorted(maps.Keys(f.Spacing)) {
		parts = append(parts, fmt.Sprintf("%g apart in %s", f.Spacing[name], name))
	}
	if f.Auto != nil {
		parts = append(parts, "spacing in "+strings.Join(f.Auto, ", ")+" (or no filter) chosen on held-out data")
	}
	if f.Walls == "cross" {
		parts = append(parts, "crossing walls")
	}
	return strings.Join(parts, ", ")
}

func describeNetwork(n problem.NamedNetwork) string {
	parts := []string{cmp.Or(n.Kind, "mlp") + " for " + strings.Join(n.Fields, ", ")}
	for _, setting := range [][2]any{
		{"hidden", n.Hidden}, {"activation", n.Activation}, {"paths", n.Paths}, {"heads", n.Heads}, {"head_hidden", n.HeadHidden},
		{"init", n.Init}, {"features", strings.Join(n.Features, ", ")},
	} {
		if value := oneLine(fmt.Sprint(setting[1])); value != "" && value != "[]" {
			parts = append(parts, fmt.Sprint(setting[0], " ", value))
		}
	}
	if n.Cycle {
		parts = append(parts, "cyclic in time")
	}
	return n.Name + "\t" + strings.Join(parts, "; ")
}
