//go:build amd64 || arm64

package mpi

import "golang.org/x/sys/unix"

// allowedCPUs has 1 for each CPU that the process may run on, and 0 for the others.
func allowedCPUs() []float32 {
	var set unix.CPUSet
	unknown := unix.SchedGetaffinity(0, &set) != nil // as on a machine with more CPUs than the set holds
	allowed := make([]float32, 64*len(set))
	for cpu := range allowed {
		if unknown || set.IsSet(cpu) {
			allowed[cpu] = 1
		}
	}
	return allowed
}
