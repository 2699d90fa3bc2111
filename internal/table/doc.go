// Package table reads data files into named columns, and writes CSV.
//
// The format is told by content, never by extension: delimited text, NPY, NPZ, a dictionary saved by
// numpy.save, or MAT v5, any of them gzipped. Reading a file checks its structure only. What is wrong
// with a single column (text, an infinity, a doubtful decimal mark) is reported when that column's
// numbers are asked for, so columns that nobody uses never get in the way.
//
// NaN stands for a missing value. Slices of numbers are shared with the File and must not be changed.
// Every error about a file is an [*Error].
package table
