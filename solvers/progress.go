package solvers

import "sync"

// pooledProgress reports the runs of one rank as if they were one.
type pooledProgress struct {
	report func(Progress)
	mutex  sync.Mutex
	total  Progress
}

// oneOf returns the function that one of so many runs reports to.
func (p *pooledProgress) oneOf(runs int) func(Progress) {
	if p.report == nil {
		return nil
	}
	var last Progress
	return func(next Progress) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.total = Progress{next.Optimizer, p.total.Iteration + next.Iteration - last.Iteration, p.total.Done + (next.Done-last.Done)/float64(runs), next.Loss, next.Validation}
		last = next
		p.report(p.total)
	}
}
