package problem

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/table"
)

func (c *compiler) checkDataFolder() error {
	if folder := c.options.DataDir; folder != "" {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return position{file: "--data " + folder}.errorf("there is no such folder")
		}
	}
	return nil
}

func (c *compiler) datasets(ctx context.Context) (err error) {
	if c.system.Data, err = c.readSets(ctx, "data", c.problem.Data); err != nil {
		return err
	}
	c.system.Tests, err = c.readSets(ctx, "test", c.problem.Tests)
	return err
}

func (c *compiler) readSets(ctx context.Context, list key, all []Data) ([]Dataset, error) {
	var sets []Dataset
	for i, data := range all {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r := &setReader{compiler: c, Data: data, key: list.item(i)}
		set, err := r.read(ctx)
		if err != nil {
			return nil, c.blameData(r.key, err)
		}
		for j := range set.Observed {
			o := &set.Observed[j]
			o.Name, o.Weight = c.uniqueName(set.Name+"."+o.Text), 1
			if list == "data" {
				o.Weight = c.weight(o.Name, set.Name, string(r.key), string(list))
			}
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// nameAt returns the name of the set that stands under a key.
func (d Data) nameAt(k key) string { return cmp.Or(d.Name, string(k)) }

// A setReader reads one [[data]], [[test]] or entry of [points].
type setReader struct {
	*compiler
	Data
	key   key
	sheet sheet
}

// A series is a coordinate or an observed quantity, and where its values come from.
type series struct {
	name    string
	formula formula
	values  []float64 // for every row of the table
}

func (r *setReader) read(ctx context.Context) (Dataset, error) {
	set := Dataset{Name: r.nameAt(r.key)}
	if r.uniqueName(set.Name) != set.Name {
		return set, r.errorf(r.key.child("name"), "the name %q is used twice", set.Name)
	}
	all, picked, err := r.load(ctx, slices.Concat(r.coordinateNames(), r.problem.Fields))
	if err != nil {
		return set, err
	}
	set.File = r.sheet.name
	coordinates, observed, err := r.split(all, picked)
	if err != nil {
		return set, err
	}
	usable, err := r.usableRows(&set, coordinates, observed, picked, r.system.Domain.Contains)
	if err != nil {
		return set, err
	}
	rows := r.sample(usable)
	if err := r.keep(r.key, len(rows), len(coordinates)+len(observed)); err != nil {
		return set, err
	}
	for _, s := range coordinates {
		set.Points = append(set.Points, gather(s.values, rows))
	}
	set.Observed, err = r.observations(observed, usable, rows)
	return set, err
}

// series lists the names, and then the other quantities of columns.
func (r *setReader) series(names []string) ([]series, error) {
	for _, name := range sortedKeys(r.Columns) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	all := make([]series, len(names))
	for i, name := range names {
		all[i] = series{name: name, formula: columnFormula(name)}
		if value, given := r.Columns[name]; given {
			text, err := expressionOf(value)
			if err == nil {
				all[i].formula, err = readFormula(excerptOf(text), r.sheet.inFile)
			}
			if err != nil {
				return nil, r.blame(r.columnKey(name), err)
			}
		}
	}
	return all, nil
}

func (r *setReader) columnKey(name string) key { return r.key.child("columns").child(name) }

// load reads the table. It returns the series of the names and of columns, as yet with no values, and which rows where picks.
func (r *setReader) load(ctx context.Context, names []string) (all []series, picked []bool, err error) {
	if err := r.faulted(r.key, firstFault(
		unless(r.Sample >= 0, "sample", "sample is a number of rows, so it cannot be %d", r.Sample),
		unless(r.Noise >= 0 && finite(r.Noise), "noise", "noise must be a number from 0 up, not %g", r.Noise),
	)); err != nil {
		return nil, nil, err
	}
	file, name, err := r.open(ctx, r.key, r.Data)
	if err != nil {
		return nil, nil, err
	}
	r.sheet = sheet{name: name, inFile: file.Names()}
	if all, err = r.series(names); err != nil {
		return nil, nil, err
	}
	where, err := readWhere(r.Where, r.sheet.inFile)
	if err != nil {
		return nil, nil, r.blame(r.key.child("where"), err)
	}
	if r.sheet.Table, err = file.Table(wantedColumns(all, where), r.Axes); err != nil {
		return nil, nil, err
	}
	picked, err = r.sheet.pick(where)
	return all, picked, r.blameFormula(r.key.child("where"), err)
}

// gives reports whether columns or the table has a series.
func (r *setReader) gives(s series) bool {
	_, given := r.Columns[s.name]
	return given || r.sheet.Has(s.name)
}

// evaluate gives each series its values.
func (r *setReader) evaluate(all []series, picked []bool) (err error) {
	for i, s := range all {
		if all[i].values, err = r.sheet.evaluate(s.formula, picked); err != nil {
			return r.blameFormula(r.columnKey(s.name), err)
		}
	}
	return nil
}

// split returns every coordinate and the quantities that are observed, with their values.
func (r *setReader) split(all []series, picked []bool) (coordinates, observed []series, err error) {
	count := len(r.scope.Axes)
	for _, s := range all[:count] {
		if !r.gives(s) {
			return nil, nil, r.errorf(r.key, `%s has no column for the coordinate %s; give it as in columns = { %[2]s = "NAME" }, or as a number%s`,
				r.sheet.name, s.name, hint(s.name, r.sheet.inFile))
		}
	}
	if all = slices.DeleteFunc(all, func(s series) bool { return !r.gives(s) }); len(all) == count {
		return nil, nil, r.errorf(r.key, `%s has no column for any field; give one as in columns = { %s = "NAME" }%s`,
			r.sheet.name, r.problem.Fields[0], hint("", r.sheet.inFile))
	}
	return all[:count], all[count:], r.evaluate(all, picked)
}

// blameFormula blames a key, unless the mistake is in the data file.
func (r *setReader) blameFormula(k key, err error) error {
	if errors.As(err, new(*table.Error)) {
		return err
	}
	return r.blame(k, err)
}

func wantedColumns(all []series, where [][]criterion) []string {
	var wanted []string
	for _, s := range all {
		wanted = append(wanted, s.formula.columns...)
	}
	for _, c := range slices.Concat(where...) {
		for _, side := range c.sides {
			wanted = append(wanted, side.columns...)
		}
	}
	slices.Sort(wanted)
	return slices.Compact(wanted)
}

// usableRows returns the picked rows that lie in the domain and hold a value, and counts the others.
func (r *setReader) usableRows(set *Dataset, coordinates, observed []series, picked []bool, inDomain func(point []float64) bool) ([]int, error) {
	rows := make([]int, 0, len(picked))
	point, firstOutside := make([]float64, len(coordinates)), ""
	for row, isPicked := range picked {
		if !isPicked {
			continue
		}
		for axis := range point {
			point[axis] = coordinates[axis].values[row]
		}
		switch {
		case slices.ContainsFunc(point, math.IsNaN) || !slices.ContainsFunc(observed, func(s series) bool { return !math.IsNaN(s.values[row]) }):
			set.Skipped++
		case inDomain(point):
			rows = append(rows, row)
		default:
			if set.Outside++; set.Outside == 1 {
				firstOutside = r.describe(point)
			}
		}
	}
	switch {
	case len(rows) == 0 && set.Outside > 0:
		return nil, r.errorf(r.key, "every row of %s is outside the domain, the first at %s; are the units the same?", set.File, firstOutside)
	case len(rows) == 0 && set.Skipped == 0 && r.Where != "":
		return nil, r.errorf(r.key.child("where"), "where = %q picks none of the %d rows of %s", r.Where, len(picked), set.File)
	case len(rows) == 0:
		return nil, r.errorf(r.key, "%s has no row with every coordinate and a value", set.File)
	case r.Sample > len(rows):
		return nil, r.errorf(r.key.child("sample"), "sample is %d, but %s has only %d usable rows", r.Sample, set.File, len(rows))
	}
	if set.Outside > 0 {
		r.warnf("%s: dropped %d row(s) of %s outside the domain, the first at %s", set.Name, set.Outside, set.File, firstOutside)
	}
	if set.Skipped > 0 {
		r.warnf("%s: skipped %d row(s) of %s that lack a coordinate or have no value", set.Name, set.Skipped, set.File)
	}
	return rows, nil
}

// random returns a stream that depends on the seed, the data set's number and the purpose alone.
func (r *setReader) random(purpose string) *rand.Rand {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(r.key.child(purpose)))                  // A hash never fails.
	return rand.New(rand.NewPCG(r.problem.Train.Seed, hash.Sum64())) //nolint:gosec // Experiments must be repeatable.
}

// sample takes the start of one shuffle, so that a smaller sample is a part of a larger one.
func (r *setReader) sample(usable []int) []int {
	if r.Sample == 0 {
		return usable
	}
	rows := slices.Clone(usable)
	r.random("sample").Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return slices.Sorted(slices.Values(rows[:r.Sample]))
}

// noisy adds noise to every usable row, so that a row has the same noise in every sample.
func (r *setReader) noisy(s series, usable []int) []float64 {
	if r.Noise == 0 {
		return s.values
	}
	values, random := slices.Clone(s.values), r.random("noise of "+s.name)
	size := r.Noise * stat.PopStdDev(slices.DeleteFunc(slices.Clone(gather(s.values, usable)), math.IsNaN), nil)
	for _, row := range usable {
		values[row] += size * random.NormFloat64()
	}
	return values
}

// gather returns the values of some rows, which are in order. If that is all of them, nothing is copied.
func gather(values []float64, rows []int) []float64 {
	if len(rows) == len(values) {
		return values
	}
	gathered := make([]float64, len(rows))
	for i, row := range rows {
		gathered[i] = values[row]
	}
	return gathered
}

func (r *setReader) observations(observed []series, usable, rows []int) ([]Observation, error) {
	var all []Observation
	var names []string
	for _, s := range observed {
		expr, err := r.quantity(r.columnKey(s.name), s.name, diff.KindField|diff.KindVariable)
		if err != nil {
			return nil, err
		}
		o := Observation{Text: s.name, Expr: expr, Values: gather(r.noisy(s, usable), rows), Sigma: cmp.Or(r.Sigmas[s.name], r.Sigma)}
		if o.Sigma < 0 || !finite(o.Sigma) {
			return nil, r.errorf(r.key.child("sigma").child(s.name), "sigma must be a number from 0 up, not %g", o.Sigma)
		}
		if names = append(names, s.name); slices.ContainsFunc(o.Values, finite) {
			all = append(all, o)
		} else {
			r.warnf("%s: %s is missing in every row that is used", r.nameAt(r.key), s.name)
		}
	}
	for _, name := range sortedKeys(r.Sigmas) {
		if err := r.mustBe(r.key.child("sigma").child(name), name, "observed in "+r.sheet.name, names); err != nil {
			return nil, err
		}
	}
	return all, nil
}
