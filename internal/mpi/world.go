//go:build (linux || darwin) && (amd64 || arm64)

package mpi

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"unsafe"
)

// mostPerCall keeps a call's count, and its size in bytes, within a C int.
var mostPerCall = 1 << 27

// World is all the ranks of a job.
type World struct {
	*library
	rank, size int
	// ending is a second communicator for them all, on which a rank can leave while others are in the middle of a sum.
	ending uintptr
	// node is the communicator of the ranks on this machine.
	node uintptr

	finish, finished chan struct{}
}

// Start loads the library and joins the job. A process can do so once, and must end with Leave.
func Start(launcher Launcher) (*World, error) {
	w, started := &World{finish: make(chan struct{}), finished: make(chan struct{})}, make(chan error)
	go func() {
		runtime.LockOSThread() // MPI must be finalised by the thread that initialised it.
		defer runtime.UnlockOSThread()
		err := w.start(launcher)
		if started <- err; err == nil {
			<-w.finish
			call(w.finalize)
			close(w.finished)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return w, nil
}

func (w *World) start(launcher Launcher) error {
	restore, err := saveHandlers()
	if err != nil {
		return err
	}
	defer restore()
	if w.library, err = load(launcher); err != nil {
		return err
	}
	var level, rank, size int32
	call(w.initThread, 0, 0, threadSerialized, uintptr(unsafe.Pointer(&level)))
	call(w.commRank, w.world, uintptr(unsafe.Pointer(&rank)))
	call(w.commSize, w.world, uintptr(unsafe.Pointer(&size)))
	w.rank, w.size = int(rank), int(size)
	switch {
	case launcher.name != "" && launcher.Size != w.size:
		return fmt.Errorf("the launcher does not match the MPI library: %s started %d ranks, but %s sees %d; use that library's own launcher, or set %s",
			launcher.name, launcher.Size, w.path, w.size, LibraryVariable)
	case level < threadSerialized:
		return fmt.Errorf("%s was built without support for threads (MPI_THREAD_SERIALIZED)", w.path)
	}
	call(w.commDup, w.world, uintptr(unsafe.Pointer(&w.ending)))
	call(w.commSplitType, w.world, w.splitSharingMemory, 0, w.noInfo, uintptr(unsafe.Pointer(&w.node)))
	return nil
}

// Rank numbers this process from 0.
func (w *World) Rank() int { return w.rank }

// Size counts the ranks.
func (w *World) Size() int { return w.size }

// Sum replaces the values with their sums over all ranks. MPI requires that all get the same bits.
func (w *World) Sum(values []float64) { sumOver(w, w.world, w.doubles, values) }

// Sum32 is Sum in single precision.
func (w *World) Sum32(values []float32) { sumOver(w, w.world, w.floats, values) }

func sumOver[T any](w *World, ranks, datatype uintptr, values []T) {
	for part := range slices.Chunk(values, mostPerCall) {
		call(w.allreduce, w.inPlace, uintptr(unsafe.Pointer(&part[0])), uintptr(len(part)), datatype, w.sum, ranks)
	}
}

// Broadcast returns the data of the rank from.
func (w *World) Broadcast(data []byte, from int) []byte {
	length := binary.LittleEndian.AppendUint64(nil, uint64(len(data)))
	if w.overwrite(length, from); w.rank != from {
		data = make([]byte, binary.LittleEndian.Uint64(length))
	}
	w.overwrite(data, from)
	return data
}

func (w *World) overwrite(data []byte, from int) {
	for part := range slices.Chunk(data, mostPerCall) {
		call(w.bcast, uintptr(unsafe.Pointer(&part[0])), uintptr(len(part)), w.bytes, uintptr(from), w.world)
	}
}

// Neighbours returns the number of ranks on this machine. All ranks must call it.
func (w *World) Neighbours() int {
	count := []float32{1}
	sumOver(w, w.node, w.floats, count)
	return int(count[0])
}

// Crowding returns the most ranks that may run on any one of this rank's CPUs. All ranks must call it.
func (w *World) Crowding() int {
	mine := allowedCPUs()
	users := slices.Clone(mine)
	sumOver(w, w.node, w.floats, users)
	most := float32(1)
	for cpu := range users {
		most = max(most, mine[cpu]*users[cpu])
	}
	return int(most)
}
