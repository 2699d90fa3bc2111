package kernels

import (
	"runtime"
	"sync"
	"testing"
)

type taskFunc func(worker int)

func (f taskFunc) Do(worker int) { f(worker) }

func TestPoolRunsEachShareOnce(t *testing.T) {
	for _, threads := range []int{0, 1, 2, 3, 16} {
		pool := NewPool(threads)
		if threads == 0 {
			threads = runtime.GOMAXPROCS(0)
		}
		counts := make([]int, threads)
		var task Task = taskFunc(func(worker int) { counts[worker]++ })
		const runs = 500
		allocations := testing.AllocsPerRun(runs-1, func() { pool.Run(task) })
		pool.Close()
		for worker, count := range counts {
			if count != runs || allocations != 0 || pool.Workers() != threads {
				t.Fatalf("worker %d of %d ran %d times, with %v allocations", worker, pool.Workers(), count, allocations)
			}
		}
	}
}

// Shares that wait for one another finish only if every sleeping worker wakes.
func TestPoolWakesSleepingWorkers(t *testing.T) {
	pool := NewPool(5)
	defer pool.Close()
	for round := range 10 {
		for i := range pool.shares {
			for !pool.shares[i].asleep.Load() {
				runtime.Gosched()
			}
		}
		var arrived sync.WaitGroup
		arrived.Add(pool.Workers())
		passed := make(chan int, pool.Workers())
		pool.Run(taskFunc(func(worker int) {
			arrived.Done()
			arrived.Wait()
			passed <- worker
		}))
		if len(passed) != pool.Workers() {
			t.Fatalf("round %d returned after %d shares", round, len(passed))
		}
	}
}
