package clustertest

import (
	"slices"
	"sync"

	"github.com/jetpinn/jetpinn/solvers/cluster"
)

// Run calls do once for each of size ranks, all at once, and waits for them.
func Run(size int, do func(cluster.Cluster)) {
	links := make([][]chan any, size) // [from][to]
	for from := range links {
		for range size {
			links[from] = append(links[from], make(chan any, 1))
		}
	}
	var ranks sync.WaitGroup
	for i := range size {
		ranks.Go(func() { do(rank{i, links}) })
	}
	ranks.Wait()
}

type rank struct {
	index int
	links [][]chan any
}

func (r rank) Rank() int                              { return r.index }
func (r rank) Size() int                              { return len(r.links) }
func (r rank) Sum(values []float64)                   { sum(r, values) }
func (r rank) Sum32(values []float32)                 { sum(r, values) }
func (r rank) Broadcast(data []byte, from int) []byte { return exchange(r, data)[from] }

// exchange returns a copy of every rank's values.
func exchange[T any](r rank, values []T) (all [][]T) {
	for _, link := range r.links[r.index] {
		link <- slices.Clone(values)
	}
	for _, links := range r.links {
		all = append(all, (<-links[r.index]).([]T))
	}
	return all
}

func sum[T float32 | float64](r rank, values []T) {
	all := exchange(r, values)
	clear(values)
	for _, part := range all {
		for i, v := range part {
			values[i] += v
		}
	}
}
