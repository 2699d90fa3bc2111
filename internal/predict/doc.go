// Package predict evaluates a model on a grid or a list of points, and writes CSV, NPZ or VTK.
//
// Points are evaluated in blocks, on every core, and written in order, so memory does not grow with a grid.
// NaN stands for a value that is missing or left blank.
package predict
