package cluster

// Cluster is one process's view of a group of them, its ranks. Every rank must make the same calls in the same order, from one
// goroutine at a time. No call returns an error: an implementation that loses a rank ends the program.
type Cluster interface {
	// Rank numbers this process from 0, and Size counts them all.
	Rank() int
	Size() int
	// Sum replaces the values with their sums over all ranks, which get the same bits. Sum32 does so in single precision.
	Sum(values []float64)
	Sum32(values []float32)
	// Broadcast returns the data of the rank from. The others' are not read.
	Broadcast(data []byte, from int) []byte
}

// Alone is the cluster of one process.
type Alone struct{}

// Rank returns 0.
func (Alone) Rank() int { return 0 }

// Size returns 1.
func (Alone) Size() int { return 1 }

// Sum leaves the values as they are.
func (Alone) Sum([]float64) {}

// Sum32 leaves the values as they are.
func (Alone) Sum32([]float32) {}

// Broadcast returns the data.
func (Alone) Broadcast(data []byte, _ int) []byte { return data }
