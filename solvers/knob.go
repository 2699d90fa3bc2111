package solvers

import (
	"fmt"
	"os"
	"strconv"
	"sync"
)

var knobs sync.Map

func knob(name string, v float64) float64 {
	if c, ok := knobs.Load(name); ok {
		if c == nil {
			return v
		}
		return c.(float64)
	}
	if f, err := strconv.ParseFloat(os.Getenv("K_"+name), 64); err == nil {
		knobs.Store(name, f)
		return f
	}
	knobs.Store(name, nil)
	return v
}

func trace(format string, args ...any) {
	if knob("trace", 0) != 0 {
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	}
}
