package problem

import "io/fs"

// Problem mirrors a problem file. Only Fields, the Domain's coordinates, and Equations or Data are required.
type Problem struct {
	Title       string `toml:"title"`
	Description string `toml:"description"`
	// Fields names the functions to be found.
	Fields []string `toml:"fields"`
	// Constants are numbers, or named expressions of anything, in any order.
	Constants map[string]Value `toml:"constants"`
	Unknowns  []Unknown        `toml:"unknowns"`

	Domain Domain `toml:"domain"`
	// Inputs are coordinates that are neither time nor space.
	Inputs []Range `toml:"inputs"`
	// Shapes names shapes, such as "disk(0, 0, radius)".
	Shapes map[string]string `toml:"shapes"`
	// Points names tables of points, which serve as places. Coordinates that a table lacks range fully,
	// and columns nx, ny and nz give a normal. Name, Noise and Sigma do not apply.
	Points map[string]Data `toml:"points"`

	Equations  []Rule `toml:"equations"`
	Conditions []Rule `toml:"conditions"`
	Data       []Data `toml:"data"`

	// Exact gives the true value of a field, or of an expression of fields. Like Tests, it is only ever scored.
	Exact map[string]Value `toml:"exact"`
	Tests []Data           `toml:"test"`

	// Output gives a field as an expression of the coordinates and of the network's value, as in "x*(1-x)*u".
	Output map[string]string `toml:"output"`
	// Gauge says that a field is fixed only up to a "constant", or a function of "time".
	Gauge map[string]string `toml:"gauge"`
	// Weights multiplies the loss of a relation, a place or a data set, by name. The default is 1.
	Weights map[string]float64 `toml:"weights"`

	Network  Network            `toml:"network"`
	Networks map[string]Network `toml:"networks"`
	Train    Train              `toml:"train"`
	Filter   Filter             `toml:"filter"`

	source source
}

// source remembers where a problem was read from. It is zero for one built in Go.
type source struct {
	positions map[key]position
	// Data files are looked up in files or, if that is nil, on disk relative to folder.
	files  fs.FS
	folder string
}

// A Value is a number, or a string that holds an expression.
type Value any

// Domain gives the coordinates and the shape. A coordinate named t is time, and the others are space.
type Domain struct {
	Coordinates []Range
	// Shape combines shapes with +, - and &. The default is "box", the ranges of the space coordinates.
	Shape string `toml:"shape"`
	// Periodic lists the coordinates in which every field is periodic.
	Periodic []string `toml:"periodic"`
}

// Range declares a coordinate. Its ends are constant.
type Range struct {
	Name     string
	Min, Max Value
}

// Unknown declares a number that is fitted with the fields. Its values are constant.
type Unknown struct {
	Name string
	// Start is the first guess. The default is midway between the bounds, or else 1 inside the only one, or else 1.
	Start Value `toml:"start"`
	// Min and Max are bounds. The default is none.
	Min Value `toml:"min"`
	Max Value `toml:"max"`
}

// Rule says that relations hold on a place. An empty Place is the whole domain.
type Rule struct {
	Place     string
	Relations []string
}

// On returns the rule that the relations hold on a place, such as "boundary" or "x = 0, y < 1".
func On(place string, relations ...string) Rule { return Rule{place, relations} }

// Everywhere returns the rules that say that the relations hold on the whole domain.
func Everywhere(relations ...string) []Rule { return []Rule{{Relations: relations}} }

// Data describes a table of observations. It comes from one of File, URL and Values.
type Data struct {
	// Name labels the set in results and in Weights. The default is data.0, data.1, test.0 and so on.
	Name string `toml:"name"`
	// File is relative to the problem file, or to the working directory for a problem built in Go.
	File string `toml:"file"`
	// URL is downloaded once, and checked against SHA256.
	URL    string `toml:"url"`
	SHA256 string `toml:"sha256"`
	// Values holds the columns themselves, by name. NaN is a missing value.
	Values map[string][]float64 `toml:"values"`

	// Columns gives a coordinate, or any observed expression, from the table's columns.
	// Other coordinates and fields are matched by name.
	Columns map[string]Value `toml:"columns"`
	// Axes names the axes of gridded arrays. The default is to infer them from their lengths.
	Axes map[string][]string `toml:"axes"`
	// Where picks rows by comparisons of the table's columns, joined by commas. The default is all rows.
	Where string `toml:"where"`
	// Sample keeps that many random rows. The default is all.
	Sample int `toml:"sample"`
	// Noise adds Gaussian noise of that many standard deviations of each observed quantity.
	Noise float64 `toml:"noise"`
	// Sigma is the known noise of every observed quantity, and Sigmas that of some, by name.
	Sigma  float64
	Sigmas map[string]float64
}
