package bench

import (
	"time"

	"github.com/jetpinn/jetpinn/solvers/cluster"
)

// traffic is a cluster that keeps a tally of its messages. A lone process has none.
type traffic struct {
	cluster.Cluster
	tally
}

type tally struct{ messages, bytes, seconds float64 }

func (t *traffic) add(bytes int, start time.Time) {
	if t.Size() > 1 {
		t.messages, t.bytes, t.seconds = t.messages+1, t.bytes+float64(bytes), t.seconds+time.Since(start).Seconds()
	}
}

func (t *traffic) Sum(values []float64) {
	defer t.add(8*len(values), time.Now())
	t.Cluster.Sum(values)
}

func (t *traffic) Sum32(values []float32) {
	defer t.add(4*len(values), time.Now())
	t.Cluster.Sum32(values)
}

func (t *traffic) Broadcast(data []byte, from int) []byte {
	start := time.Now()
	data = t.Cluster.Broadcast(data, from)
	t.add(len(data), start)
	return data
}
