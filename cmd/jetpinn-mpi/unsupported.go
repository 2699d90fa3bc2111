//go:build !((linux || darwin) && (amd64 || arm64))

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "jetpinn-mpi runs only on Linux and macOS, for amd64 and arm64; use jetpinn")
	os.Exit(1)
}
