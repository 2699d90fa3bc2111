//go:build (linux || darwin) && (amd64 || arm64)

package mpi

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/ebitengine/purego"
)

// LibraryVariable names the environment variable that gives the library's path.
const LibraryVariable = "JETPINN_MPI_LIBRARY"

// threadSerialized is the level at which any one thread at a time may call, in both ABIs.
const threadSerialized = 2

// constants are those of mpi.h that differ between the ABIs. A handle is a pointer in Open MPI and an int in MPICH.
// Either travels in a register, and a zeroed uintptr can receive either, as both architectures are little-endian.
type constants struct {
	world, noInfo, sum          uintptr
	bytes, floats, doubles      uintptr
	inPlace, splitSharingMemory uintptr
}

var mpich = constants{
	world: 0x44000000, noInfo: 0x1c000000, sum: 0x58000003,
	bytes: 0x4c00010d, floats: 0x4c00040a, doubles: 0x4c00080b,
	inPlace: ^uintptr(0), splitSharingMemory: 1,
}

// library is a loaded MPI.
type library struct {
	path string
	constants

	initThread, finalize, abort                uintptr
	commRank, commSize, commDup, commSplitType uintptr
	allreduce, bcast                           uintptr
	iallreduce, isend, iprobe, test            uintptr
}

// candidates lists the files to try, the launcher's own kind first.
func candidates(launcher Launcher) []string {
	if path := os.Getenv(LibraryVariable); path != "" {
		return []string{path}
	}
	openMPI, others := []string{"libmpi.so.40"}, []string{"libmpi.so.12", "libmpich.so.12", "libmpi_cray.so"}
	if runtime.GOOS == "darwin" {
		openMPI, others = nil, nil
		for _, folder := range []string{"", "/opt/homebrew/lib/", "/usr/local/lib/"} {
			openMPI, others = append(openMPI, folder+"libmpi.40.dylib"), append(others, folder+"libmpi.12.dylib")
		}
	}
	if launcher.openMPI {
		return slices.Concat(openMPI, others)
	}
	return slices.Concat(others, openMPI)
}

func load(launcher Launcher) (*library, error) {
	var failures []string
	for _, path := range candidates(launcher) {
		handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL) // Open MPI's plug-ins look for its symbols.
		if err == nil {
			return bind(path, handle)
		}
		failures = append(failures, err.Error())
	}
	return nil, fmt.Errorf("no MPI library could be loaded; install Open MPI or MPICH, or set %s to the library's path\n  %s",
		LibraryVariable, strings.Join(failures, "\n  "))
}

func bind(path string, handle uintptr) (*library, error) {
	var missing error
	find := func(name string) uintptr {
		address, err := purego.Dlsym(handle, name)
		if err != nil && missing == nil {
			missing = fmt.Errorf("%s is neither Open MPI nor a library with MPICH's ABI: it lacks %s", path, name)
		}
		return address
	}
	l := &library{
		path: path, constants: mpich,
		initThread: find("MPI_Init_thread"), finalize: find("MPI_Finalize"), abort: find("MPI_Abort"),
		commRank: find("MPI_Comm_rank"), commSize: find("MPI_Comm_size"), commDup: find("MPI_Comm_dup"), commSplitType: find("MPI_Comm_split_type"),
		allreduce: find("MPI_Allreduce"), bcast: find("MPI_Bcast"),
		iallreduce: find("MPI_Iallreduce"), isend: find("MPI_Isend"), iprobe: find("MPI_Iprobe"), test: find("MPI_Test"),
	}
	if world, err := purego.Dlsym(handle, "ompi_mpi_comm_world"); err == nil {
		l.constants = constants{
			world: world, noInfo: find("ompi_mpi_info_null"), sum: find("ompi_mpi_op_sum"),
			bytes: find("ompi_mpi_byte"), floats: find("ompi_mpi_float"), doubles: find("ompi_mpi_double"),
			inPlace: 1, splitSharingMemory: 0,
		}
	} else {
		find("MPIR_Dup_fn") // MPICH's mpi.h refers to it, so every library with that ABI has it.
	}
	return l, missing
}

// call calls a function of the library. Arguments that are converted from pointers stay valid until it returns.
//
//go:uintptrescapes
func call(function uintptr, args ...uintptr) {
	if code, _, _ := purego.SyscallN(function, args...); int32(code) != 0 {
		panic(fmt.Sprint("mpi: the library returned error ", int32(code)))
	}
}
