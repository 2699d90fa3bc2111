package problem

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
)

// pointLists reads the tables of [points].
func (c *compiler) pointLists(ctx context.Context) error {
	c.lists = map[string]*geom.List{}
	for _, name := range sortedKeys(c.problem.Points) {
		r := &setReader{compiler: c, Data: c.problem.Points[name], key: key("points").child(name)}
		list, err := r.readList(ctx)
		if err != nil {
			return c.blameData(r.key, err)
		}
		c.lists[name] = list
	}
	return nil
}

// normalAxes returns the axis of each of nx, ny and nz that the problem has.
func (c *compiler) normalAxes() map[string]int {
	axes := map[string]int{}
	for _, name := range []string{"nx", "ny", "nz"} {
		if leaf, err := c.scope.Parse(name); err == nil && leaf.Kind() == diff.KindNormal {
			axes[name] = slices.Index(c.coordinateNames(), leaf.Name())
		}
	}
	return axes
}

func (r *setReader) readList(ctx context.Context) (*geom.List, error) {
	if r.Name != "" || r.Noise != 0 || r.Sigma != 0 || len(r.Sigmas) > 0 {
		return nil, r.errorf(r.key, "points are a place, with no values, so they take no name, noise or sigma")
	}
	names, normalAxes := r.coordinateNames(), r.normalAxes()
	usable := slices.Concat(names, sortedKeys(normalAxes))
	for _, name := range sortedKeys(r.Columns) {
		if err := r.mustBe(r.columnKey(name), name, "a coordinate or a part of the normal", usable); err != nil {
			return nil, err
		}
	}
	// The fields are matched too, so that a column T is not taken for t.
	all, picked, err := r.load(ctx, slices.Concat(usable, r.problem.Fields))
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all[:len(usable)], func(s series) bool { return !r.gives(s) })
	if err := r.evaluate(all, picked); err != nil {
		return nil, err
	}
	list := &geom.List{Points: geom.Points{Coordinates: make([][]float64, len(names))}}
	columns := make([]series, len(names)) // A coordinate that is not given is shown at the start of its range.
	for axis, x := range r.system.Coordinates {
		columns[axis].values = slices.Repeat([]float64{x.Min}, len(picked))
		if len(all) > 0 && all[0].name == x.Name {
			columns[axis], all, list.Axes = all[0], all[1:], append(list.Axes, axis)
		}
	}
	if len(list.Axes) == 0 {
		return nil, r.errorf(r.key, `%s has no column for any coordinate; give one as in columns = { %s = "NAME" }%s`,
			r.sheet.name, names[0], hint("", r.sheet.inFile))
	}
	set := Dataset{Name: string(r.key), File: r.sheet.name}
	rows, err := r.usableRows(&set, columns, columns, picked, r.system.Domain.Meets(list.Axes))
	if err != nil {
		return nil, err
	}
	rows = r.sample(rows)
	if err := r.keep(r.key, len(rows), len(columns)+len(all)); err != nil {
		return nil, err
	}
	for axis, s := range columns {
		list.Coordinates[axis] = slices.Clone(gather(s.values, rows))
	}
	if len(all) > 0 {
		list.Normals, err = r.unitNormals(all, list.Axes, rows)
	}
	return list, err
}

// unitNormals returns the normals of some rows, by axis. Only an axis that the rows range over may lack its part.
func (r *setReader) unitNormals(parts []series, listed, rows []int) ([][]float64, error) {
	normals, axes := make([][]float64, len(r.scope.Axes)), r.normalAxes()
	for _, s := range parts {
		normals[axes[s.name]] = slices.Clone(gather(s.values, rows))
	}
	for _, name := range sortedKeys(axes) {
		if normals[axes[name]] == nil && slices.Contains(listed, axes[name]) {
			return nil, r.errorf(r.key, "%s has %s but no %s; give it as in columns = { %[3]s = 0 }", r.sheet.name, parts[0].name, name)
		}
	}
	for axis := range normals {
		if normals[axis] == nil {
			normals[axis] = make([]float64, len(rows))
		}
	}
	for i, row := range rows {
		length := floats.Norm(geom.Points{Coordinates: normals}.At(i), 2)
		if !(length > 0) {
			return nil, r.sheet.rowError(row, "the normal is zero or missing")
		}
		for _, values := range normals {
			values[i] /= length
		}
	}
	return normals, nil
}

// listedRegion builds a place that names a set of points.
func (c *compiler) listedRegion(a alternative, alternatives int) (*geom.Region, error) {
	if alternatives > 1 || a.Boundary || len(a.Outlines)+len(a.Lines) > 0 {
		return nil, a.text.errorf("a set of points can be narrowed by coordinates and inside(), but not joined with | or laid on an outline")
	}
	region, err := c.system.Domain.PlaceListed(*a.list, a.Clause)
	if err != nil {
		return nil, a.text.errorf("the place %q has no points: none of its rows matches the rest of it", a.text)
	}
	return region, nil
}
