//go:build (linux || darwin) && (amd64 || arm64)

package mpi

import (
	"unsafe"

	"github.com/ebitengine/purego"
)

// saveHandlers returns a function that puts back the present handlers of the standard signals.
//
// MPI's transports install their own as they load and start. Those would keep SIGINT and SIGTERM from Go, turn a panic
// into a crash, and run on a goroutine's small stack.
func saveHandlers() (restore func(), err error) {
	sigaction, err := purego.Dlsym(purego.RTLD_DEFAULT, "sigaction")
	if err != nil {
		return nil, err
	}
	saved := new([32][32]uint64) // each larger than a struct sigaction
	// The calls fail only for SIGKILL and SIGSTOP, which have no handlers.
	for signal := 1; signal < len(saved); signal++ {
		purego.SyscallN(sigaction, uintptr(signal), 0, uintptr(unsafe.Pointer(&saved[signal])))
	}
	return func() {
		for signal := 1; signal < len(saved); signal++ {
			purego.SyscallN(sigaction, uintptr(signal), uintptr(unsafe.Pointer(&saved[signal])), 0)
		}
	}, nil
}
