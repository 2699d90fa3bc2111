package problem

import (
	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/internal/geom"
)

// System is a problem that has been checked and compiled: what a solver works from.
// Its expressions have constants written in; fields are diff.Field leaves and unknowns diff.Variable leaves.
type System struct {
	Title, Description string

	// Coordinates are those of [domain] and then of [inputs]. Points list their values in this order.
	Coordinates []Coordinate
	Domain      *geom.Domain
	Fields      []Field
	Unknowns    []Parameter
	// Definitions are the constants and named expressions, as text that a diff.Scope reads.
	Definitions map[string]string

	Equations, Conditions []Term
	Data                  []Dataset

	// Exact and Tests are only ever scored.
	Exact []Truth
	Tests []Dataset

	// Networks share out the fields: each has its Fields set, and none is empty. The main one is named "main".
	Networks []NamedNetwork
	Train    Train
	Filter   Filter

	Warnings []string

	source source
}

// Errorf returns an *Error at a key of the problem, such as "train.optimizer", for a mistake that only a solver can see.
func (s *System) Errorf(dottedKey, format string, args ...any) error {
	return s.source.locate(key(dottedKey)).errorf(format, args...)
}

// Coordinate is an independent variable. It is time if it is neither space nor an input.
type Coordinate struct {
	diff.Axis
	Input, Periodic bool
}

// IsTime reports whether the coordinate is t.
func (c Coordinate) IsTime() bool { return !c.Space && !c.Input }

// Field is a function to be found.
type Field struct {
	Name string
	// Output is the field in terms of the networks' values, which have the fields' names.
	// It is diff.Field(Name) unless the problem has an [output] for it.
	Output diff.Expr
	// Gauge is "constant" or "time" if the field is fixed only up to a constant, or a function of time.
	Gauge string
	// Floating is set if relations and data hold only the field's derivatives, so that nothing fixes its level.
	// FloatingInTime is set too if each of those is along space, so that the level may change with time. Neither depends on Gauge.
	Floating, FloatingInTime bool
}

// Parameter is an unknown number. Bounds that were not given are infinite.
type Parameter struct {
	Name            string
	Start, Min, Max float64
}

// Term is the relations that hold on one place.
type Term struct {
	Place     string
	Region    *geom.Region
	Relations []Relation
	// Quadrature is set if the relations hold integrals. Such a term is always among the Conditions.
	Quadrature *Quadrature
}

// Quadrature says how a term's integrals are taken: diff.Bar(e) is the sum of Weights times e at the Points.
// Outside Bar, the relations hold only unknowns and the coordinates that are not among Axes.
type Quadrature struct {
	// Axes are the indices of the coordinates that are integrated over.
	Axes []int
	// Points are the nodes. Their other coordinates may be replaced by those of any point of the term's Region.
	Points geom.Points
	// Weights are in the user's units, and add up to the place's measure over Axes.
	Weights []float64
}

// Relation says that Left equals Right.
type Relation struct {
	Name        string // unique among all relations and observations
	Text        string
	Left, Right diff.Expr
	Weight      float64 // from [weights]; 1 by default
}

// Dataset is the rows of a [[data]] or [[test]] table that are used.
type Dataset struct {
	Name, File string
	Points     [][]float64 // [coordinate][row]
	Observed   []Observation
	// Skipped counts the rows that lacked a coordinate or had no value, and Outside those outside the domain.
	Skipped, Outside int
}

// Observation is one measured quantity in a data set.
type Observation struct {
	Name   string // unique among all relations and observations
	Text   string // the field or expression, as written
	Expr   diff.Expr
	Values []float64 // NaN where missing; at least one is not
	Sigma  float64   // the noise that the problem states, or 0. Noise added for an experiment is not told.
	Weight float64   // from [weights]; 1 by default
}

// Truth is an exact solution for a field, or for an expression of fields.
type Truth struct {
	Text  string
	Expr  diff.Expr
	Value diff.Expr // holds coordinates only
}

// NamedNetwork is a network's settings with its name.
type NamedNetwork struct {
	Name string
	Network
	// Inputs are the Features, parsed.
	Inputs []diff.Expr
}
