//go:build (linux || darwin) && (amd64 || arm64)

package mpi

import (
	"runtime"
	"time"
	"unsafe"
)

const (
	pollEvery = 2 * time.Millisecond
	// abortTime is ample for a launcher to end a job.
	abortTime = 20 * time.Second
)

// messageStatus is larger than an MPI_Status.
type messageStatus [8]uint64

// Leave ends this rank's part with an exit status. Once all ranks have called it, it passes their statuses to met, and finalises MPI.
//
// If some have not come within patience, they are taken to be waiting for this one. Of the ranks that
// gave up, one calls aborting and then ends the whole job with its status.
func (w *World) Leave(status int, patience time.Duration, met func(statuses []int), aborting func()) {
	shared := make([]float64, w.size)
	shared[w.rank] = float64(status)
	var pinned runtime.Pinner // The library writes to it between calls.
	pinned.Pin(&shared[0])
	defer pinned.Unpin()
	var request uintptr
	call(w.iallreduce, w.inPlace, uintptr(unsafe.Pointer(&shared[0])), uintptr(w.size), w.doubles, w.sum, w.ending, uintptr(unsafe.Pointer(&request)))
	if !poll(patience, func() bool { return w.completed(&request) }) {
		w.awaitTurn()
		aborting()
		time.Sleep(deliveryTime)
		call(w.abort, w.world, uintptr(status))
		time.Sleep(abortTime) // MPICH can return before the launcher has acted.
		return
	}
	statuses := make([]int, w.size)
	for rank, status := range shared {
		statuses[rank] = int(status)
	}
	met(statuses)
	close(w.finish)
	<-w.finished
}

// awaitTurn returns at once on the first rank to give up, or the lowest of several that do so together. The others wait to be ended.
func (w *World) awaitTurn() {
	if !w.noteFromBelow(w.size) {
		for rank := range w.size {
			var request uintptr
			call(w.isend, 0, 0, w.bytes, uintptr(rank), 0, w.ending, uintptr(unsafe.Pointer(&request)))
		}
		if !poll(deliveryTime, func() bool { return w.noteFromBelow(w.rank) }) {
			return
		}
	}
	time.Sleep(abortTime)
}

// noteFromBelow reports whether a rank below the limit has said that it gives up.
func (w *World) noteFromBelow(limit int) bool {
	var found int32
	for rank := 0; rank < limit && found == 0; rank++ {
		call(w.iprobe, uintptr(rank), 0, w.ending, uintptr(unsafe.Pointer(&found)), uintptr(unsafe.Pointer(new(messageStatus))))
	}
	return found != 0
}

func (w *World) completed(request *uintptr) bool {
	var done int32
	call(w.test, uintptr(unsafe.Pointer(request)), uintptr(unsafe.Pointer(&done)), uintptr(unsafe.Pointer(new(messageStatus))))
	return done != 0
}

// poll reports whether done comes true within the time. Unlike MPI's own waiting, it leaves the core to others.
func poll(limit time.Duration, done func() bool) bool {
	for start := time.Now(); !done(); time.Sleep(pollEvery) {
		if time.Since(start) > limit {
			return false
		}
	}
	return true
}
