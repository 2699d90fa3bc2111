package problem

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Error is a mistake in a problem, or in its data.
type Error struct {
	// File is the file at fault, or the override as "--set KEY=VALUE", or the key in a problem built in Go.
	File string
	// Line counts from 1. It is 0 where there are no lines.
	Line  int
	Cause string
}

// Error returns "file:line: cause".
func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause)
}

// A position is a line of a file, or an override.
type position struct {
	file     string
	line     int
	override bool
}

func (p position) errorf(format string, args ...any) error {
	return &Error{p.file, p.line, fmt.Sprintf(format, args...)}
}

// A key is a dotted path to a value, as --set takes it. The empty key is the whole problem.
type key string

var bareKey = regexp.MustCompile(`^[\pL\pN_-]+$`)

func (k key) child(name string) key {
	if !bareKey.MatchString(name) {
		name = strconv.Quote(name)
	}
	if k == "" {
		return key(name)
	}
	return k + "." + key(name)
}

func (k key) item(index int) key { return k.child(strconv.Itoa(index)) }

// locate returns the position of a key or, if it was left out, of the nearest table around it.
func (s source) locate(k key) position {
	for outer := k; s.positions != nil; outer = outer[:max(0, strings.LastIndex(string(outer), "."))] {
		if at, ok := s.positions[outer]; ok {
			return at
		}
	}
	return position{file: string(k)}
}
