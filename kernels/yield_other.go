//go:build !linux

package kernels

// yieldCore does nothing where Go offers no call for it; spinTime bounds the waste.
func yieldCore() {}
