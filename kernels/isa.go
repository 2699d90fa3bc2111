package kernels

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/jetpinn/jetpinn/asm"
)

// ISA is an instruction set.
type ISA int

// The instruction sets, from the narrowest to the widest.
const (
	Generic ISA = iota
	NEON
	AVX2
	AVX512
)

var isaNames = []string{"generic", "neon", "avx2", "avx512"}

// String returns the word that JETPINN_ISA takes.
func (isa ISA) String() string { return isaNames[isa] }

// Supported returns the instruction sets that this processor and build can run, best first.
// The last is always Generic.
func Supported() []ISA {
	present := [...]bool{
		NEON:   runtime.GOARCH == "arm64",
		AVX2:   cpu.X86.HasAVX2 && cpu.X86.HasFMA,
		AVX512: cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasFMA,
	}
	var sets []ISA
	for isa := ISA(len(present) - 1); isa > Generic; isa-- {
		if present[isa] && asm.Lookup(isa.String(), sizeOf[float64]()) != nil {
			sets = append(sets, isa)
		}
	}
	return append(sets, Generic)
}

// Active returns the best supported instruction set that is no wider than JETPINN_ISA names.
func Active() ISA {
	limit, _ := environmentLimit() // CheckEnvironment reports the error.
	sets := Supported()
	return sets[slices.IndexFunc(sets, func(isa ISA) bool { return isa <= limit })]
}

// CheckEnvironment returns an error if JETPINN_ISA holds an unknown word, which Active ignores.
func CheckEnvironment() error {
	_, err := environmentLimit()
	return err
}

func environmentLimit() (ISA, error) {
	widest := ISA(len(isaNames) - 1)
	word := strings.TrimSpace(os.Getenv("JETPINN_ISA"))
	if word == "" {
		return widest, nil
	}
	if i := slices.Index(isaNames, strings.ToLower(word)); i >= 0 {
		return ISA(i), nil
	}
	return widest, fmt.Errorf("JETPINN_ISA is %q; it must be one of %s", word, strings.Join(isaNames, ", "))
}

// Set is the kernels of one instruction set. It has no state and is safe for concurrent use.
type Set[T Float] struct {
	native *asm.Kernels // nil selects the portable twins
}

// For returns the kernels of the active instruction set.
func For[T Float]() *Set[T] { return ForISA[T](Active()) }

// ForISA returns the kernels of a supported instruction set.
func ForISA[T Float](isa ISA) *Set[T] {
	require(slices.Contains(Supported(), isa), "kernels: unsupported instruction set")
	return &Set[T]{native: asm.Lookup(isa.String(), sizeOf[T]())}
}
