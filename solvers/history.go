package solvers

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// history keeps an even selection of a run's records, and its last.
type history struct {
	records []Record
	stride  int
	last    Record
	slab    []float64 // room for the terms of records to come
}

const (
	mostRecords = 4096
	slabRecords = 256
)

// add copies the record.
func (h *history) add(r Record) {
	r.Terms = append(h.last.Terms[:0], r.Terms...)
	if h.last, h.stride = r, max(h.stride, 1); (r.Iteration-1)%h.stride != 0 {
		return
	}
	if len(h.slab) < len(r.Terms) {
		h.slab = make([]float64, slabRecords*len(r.Terms))
	}
	n := copy(h.slab, r.Terms)
	r.Terms, h.slab = h.slab[:n:n], h.slab[n:]
	if h.records = append(h.records, r); len(h.records) > mostRecords {
		h.stride *= 2
		h.records = slices.DeleteFunc(h.records, func(r Record) bool { return (r.Iteration-1)%h.stride != 0 })
	}
}

func (h *history) all() []Record {
	if n := len(h.records); n > 0 && h.records[n-1].Iteration != h.last.Iteration {
		return append(h.records, h.last)
	}
	return h.records
}

// conflicts follows the equations' and the data's losses from step to step (Zhang, Chen and Chen).
type conflicts struct {
	equations, data, total float64
	started                bool
	rose                   [][2]bool // of each step: the equations' loss, and the data's
	costs                  []float64 // of the steps with conflict
}

// restart says that the next losses cannot be compared with the last.
func (c *conflicts) restart() { c.started = false }

func (c *conflicts) add(equations, data, total float64) {
	if c.started {
		byEquations, byData, change := equations-c.equations, data-c.data, total-c.total
		c.rose = append(c.rose, [2]bool{byEquations > 0, byData > 0})
		if cost := max(byData/change, byEquations/change); byEquations > 0 != (byData > 0) && finite(cost) {
			c.costs = append(c.costs, cost)
		}
	}
	c.equations, c.data, c.total, c.started = equations, data, total, true
}

func (c *conflicts) summary() *Conflict {
	const mostBins = 250
	summary, steps := &Conflict{}, len(c.rose)
	for bin, bins := 0, min(steps, mostBins); bin < bins; bin++ {
		pooled := c.rose[bin*steps/bins : (bin+1)*steps/bins]
		share := func(counts func([2]bool) bool) float64 {
			n := 0
			for _, step := range pooled {
				if counts(step) {
					n++
				}
			}
			return float64(n) / float64(len(pooled))
		}
		summary.EquationsRose = append(summary.EquationsRose, share(func(s [2]bool) bool { return s[0] }))
		summary.DataRose = append(summary.DataRose, share(func(s [2]bool) bool { return s[1] }))
		summary.Opposed = append(summary.Opposed, share(func(s [2]bool) bool { return s[0] != s[1] }))
		summary.Rate += summary.Opposed[bin] * float64(len(pooled)) / float64(steps)
	}
	if len(c.costs) > 0 {
		slices.Sort(c.costs)
		summary.Cost = stat.Mean(c.costs, nil) * float64(len(c.costs)) / float64(steps)
		summary.MedianCost = stat.Quantile(0.5, stat.Empirical, c.costs, nil)
	}
	return summary
}
