package nn

import (
	"sync/atomic"
	"unsafe"

	"github.com/jetpinn/jetpinn/kernels"
)

const (
	hintBits = 10
	// apart is the distance that keeps one core's writes out of the cache lines that another fetches.
	apart = 128
)

// workspaces lends each call its working memory, without a lock. A sync.Pool would lose that memory to the
// garbage collector, and itself allocates after each collection.
type workspaces[T kernels.Float] struct {
	routes          []*route[T]
	inputs, outputs int
	newest          atomic.Pointer[workspace[T]]
	// hints holds the workspace that a goroutine used last, by a hash of its stack's address.
	// Goroutines thus settle on one each, and then write to nothing that they share.
	hints [1 << hintBits]atomic.Pointer[workspace[T]]
}

type workspace[T kernels.Float] struct {
	_     [apart]byte
	busy  atomic.Bool
	older *workspace[T]
	bound []boundRoute[T]

	// Room for a tile's worth of the points that fall in one window, with their indices.
	points, results []T
	chosen          []int

	_ [apart]byte
}

// include gives a route a place in every workspace. It comes before the first acquire.
func (s *workspaces[T]) include(r *route[T]) {
	r.index, s.routes = len(s.routes), append(s.routes, r)
}

func (s *workspaces[T]) acquire() *workspace[T] {
	const golden, smallestStack = 0x9e3779b97f4a7c15, 2048
	var local byte
	hint := &s.hints[uint64(uintptr(unsafe.Pointer(&local))/smallestStack)*golden>>(64-hintBits)]
	work := hint.Load()
	if work == nil || !work.claim() {
		work = s.findOrMake()
		hint.Store(work)
	}
	return work
}

func (s *workspaces[T]) findOrMake() *workspace[T] {
	for work := s.newest.Load(); work != nil; work = work.older {
		if work.claim() {
			return work
		}
	}
	lanes := kernels.Lanes[T]()
	work := &workspace[T]{points: make([]T, lanes*s.inputs), results: make([]T, lanes*s.outputs), chosen: make([]int, lanes)}
	for _, r := range s.routes {
		work.bound = append(work.bound, r.bind(s.inputs))
	}
	work.busy.Store(true)
	for {
		if work.older = s.newest.Load(); s.newest.CompareAndSwap(work.older, work) {
			return work
		}
	}
}

func (w *workspace[T]) claim() bool { return !w.busy.Load() && w.busy.CompareAndSwap(false, true) }

func (w *workspace[T]) release() { w.busy.Store(false) }
