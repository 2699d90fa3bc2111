package loss

import (
	"github.com/jetpinn/jetpinn/internal/phase"
	"github.com/jetpinn/jetpinn/kernels"
)

// sumOverRanks replaces the values with their sums over all ranks, in their own precision.
func sumOverRanks[T, V kernels.Float](e *engine[T], values []V) {
	if e.ranks.Size() == 1 {
		return
	}
	defer e.pool.Label(e.pool.Label(phase.Waiting))
	switch values := any(values).(type) {
	case []float32:
		e.ranks.Sum32(values)
	case []float64:
		e.ranks.Sum(values)
	}
}

// sumBothOverRanks sums two vectors in one message.
func (e *engine[T]) sumBothOverRanks(a, b []float64) {
	if e.ranks.Size() == 1 {
		return
	}
	e.message = append(append(e.message[:0], a...), b...)
	sumOverRanks(e, e.message)
	copy(a, e.message)
	copy(b, e.message[len(a):])
}
