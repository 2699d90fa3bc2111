package solvers

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"sync"

	"github.com/jetpinn/jetpinn/internal/geom"
	"github.com/jetpinn/jetpinn/solvers/problem"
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

var sqrt = math.Sqrt

func trace(format string, args ...any) {
	if knob("trace", 0) != 0 {
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	}
}

type Quadrature struct {
	Axes    []int
	Points  geom.Points
	Weights []float64
}

func quadratureOf(problem.Term) *Quadrature { return nil }
