// Package report draws a result as one self-contained page, and each of its figures as an SVG file.
//
// The work has three layers. A view (view.go) chooses the lines or planes on which a quantity is shown.
// The figure makers (fields.go, observed.go, sites.go, training.go) evaluate the model there and fill a chart,
// which is plain numbers. Then chart.go lays the chart out with gonum/plot.
//
// A sketch (sketch.go, subject.go, projection.go) draws a problem that has not been solved: its domain, places and data.
//
// A study's page (study.go) has tables, which the command line prints too, and charts of its cells and runs.
//
// NaN marks what is not drawn: a point outside the domain, or outside the places where a field has
// equations. Infinite values are treated likewise. Text from a problem file is only ever written as text.
package report
