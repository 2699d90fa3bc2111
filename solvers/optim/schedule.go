package optim

import (
	"cmp"
	"math"
)

// Decay is the shape of a [Schedule].
type Decay int

// The shapes, each of which starts at 1.
const (
	Constant    Decay = iota // stays at 1
	Cosine                   // falls along half a period of a cosine
	Exponential              // falls by equal ratios in equal intervals
)

// Schedule maps the progress of a run, which the caller may measure in steps or
// in time, to a factor on the learning rate. The zero value is constant.
type Schedule struct {
	Decay Decay
	// Final is the factor at the end of the decay. The default is 0 for Cosine
	// and 0.01 for Exponential.
	Final float64
	// WarmUp is the fraction of the run over which the factor rises linearly from
	// 0 to 1, before the decay starts. The default is none.
	WarmUp float64
}

// Factor returns the factor at progress, which is clamped to [0, 1].
func (s Schedule) Factor(progress float64) float64 {
	progress = min(max(progress, 0), 1)
	if s.WarmUp > 0 && progress <= s.WarmUp {
		return progress / s.WarmUp
	}
	progress = (progress - s.WarmUp) / (1 - s.WarmUp)
	switch s.Decay {
	case Cosine:
		return s.Final + (1-s.Final)*(1+math.Cos(math.Pi*progress))/2
	case Exponential:
		return math.Pow(cmp.Or(s.Final, 0.01), progress)
	default:
		return 1
	}
}
