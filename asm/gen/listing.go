package main

import (
	"fmt"
	"slices"
	"strings"
)

// vector is a virtual register, live from its first line to its last.
type vector struct {
	first, last int
	number      int // the physical register, once allocated
}

// line is an instruction or a label. Its text is not known until registers are allocated.
type line struct {
	result  *vector // nil unless the line defines a new vector
	sources []*vector
	text    func() string
}

// listing is the code of one kernel.
type listing struct {
	*file
	lines  []line
	labels int
}

// define appends an instruction that makes a new vector. If sources die there, the result takes
// the register of the first that does.
func (l *listing) define(text func(result *vector) string, sources ...*vector) *vector {
	result := &vector{first: len(l.lines), last: len(l.lines)}
	l.use(func() string { return text(result) }, sources...)
	l.lines[result.first].result = result
	return result
}

// use appends an instruction that reads vectors or changes them in place.
func (l *listing) use(text func() string, sources ...*vector) {
	for _, v := range sources {
		v.last = len(l.lines)
	}
	l.lines = append(l.lines, line{sources: sources, text: text})
}

// emit appends an instruction that touches no vector.
func (l *listing) emit(format string, args ...any) {
	l.use(func() string { return fmt.Sprintf(format, args...) })
}

type label string

func (l *listing) newLabel(role string) label {
	l.labels++
	return label(fmt.Sprint(role, l.labels))
}

func (l *listing) place(at label) { l.emit("%s:", at) }

// loop places a label that body jumps back to. Vectors that enter the loop live to its end.
func (l *listing) loop(role string, body func(top label)) {
	start, top := len(l.lines), l.newLabel(role)
	l.place(top)
	body(top)
	for _, outside := range l.lines[:start] {
		if v := outside.result; v != nil && v.last >= start {
			v.last = len(l.lines)
		}
	}
}

// allocate numbers the vectors by linear scan and returns how many registers that takes.
func (l *listing) allocate() int {
	var holders []*vector
	for at, ln := range l.lines {
		if ln.result == nil {
			continue
		}
		dead := func(v *vector) bool { return v.last <= at }
		number := slices.IndexFunc(holders, dead)
		if i := slices.IndexFunc(ln.sources, dead); i >= 0 {
			number = ln.sources[i].number
		}
		if number < 0 {
			number, holders = len(holders), append(holders, nil)
		}
		ln.result.number, holders[number] = number, ln.result
	}
	return len(holders)
}

func (l *listing) render() string {
	var out strings.Builder
	for _, ln := range l.lines {
		for text := range strings.Lines(ln.text()) {
			if !strings.HasSuffix(text, ":") {
				out.WriteByte('\t')
			}
			out.WriteString(strings.TrimSuffix(text, "\n") + "\n")
		}
	}
	return out.String()
}
