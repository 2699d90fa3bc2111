package cli

import "fmt"

const maxThreads = 1024

type threadsFlag struct {
	Threads *int `placeholder:"N" help:"Number of workers (default: every CPU that the process may use)."`
}

func (f *threadsFlag) checkThreads() error {
	if f.Threads != nil && (*f.Threads < 1 || *f.Threads > maxThreads) {
		return fmt.Errorf("--threads must be from 1 to %d, not %d", maxThreads, *f.Threads)
	}
	return nil
}

// threads returns the flag's value, or 0 for the default.
func (f *threadsFlag) threads() int {
	if f.Threads == nil {
		return 0
	}
	return *f.Threads
}
