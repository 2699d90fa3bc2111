package mpi

// allowedCPUs counts the machine as one CPU, since macOS binds no process to some of them.
func allowedCPUs() []float32 { return []float32{1} }
