package kernels

import (
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jetpinn/jetpinn/internal/phase"
)

const (
	// spinTime outlasts the serial gaps between the steps of an optimiser.
	spinTime = 400 * time.Microsecond
	// yieldEvery is how long a spinning goroutine keeps its core from others that want it.
	yieldEvery = 20 * time.Microsecond
	// pollsPerClockReading keeps the clock's cost out of the time taken to notice work.
	pollsPerClockReading = 512
)

// Task is work that is shared among the workers of a Pool.
type Task interface{ Do(worker int) }

// Pool runs tasks on a fixed number of workers, which spin briefly between tasks and then sleep.
// One goroutine at a time may use it.
type Pool struct {
	task    Task
	labels  context.Context
	shares  []signal // one for each worker but the caller, raised while its share is unclaimed
	closed  atomic.Bool
	exited  sync.WaitGroup
	_       [2 * cacheLine]byte
	pending atomic.Int32
	done    signal
}

// NewPool starts a pool. If threads is not positive it is GOMAXPROCS, which follows the CPU limit.
func NewPool(threads int) *Pool {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	p := &Pool{labels: phase.Setup, shares: make([]signal, threads-1)}
	p.done.bell = make(chan struct{}, 1)
	for i := range p.shares {
		p.shares[i].bell = make(chan struct{}, 1)
		p.exited.Go(func() { p.work(i + 1) })
	}
	return p
}

// Workers returns the number of workers, counting the caller of Run.
func (p *Pool) Workers() int { return len(p.shares) + 1 }

// Label gives the caller, and the workers while they run its tasks, the pprof labels of ctx. It returns
// those that it replaces, so that this labels a function: defer p.Label(p.Label(ctx)).
func (p *Pool) Label(ctx context.Context) (replaced context.Context) {
	replaced, p.labels = p.labels, ctx
	pprof.SetGoroutineLabels(ctx)
	return replaced
}

// Run calls t.Do(w) once for each worker w, concurrently, and returns when all have returned.
// The caller is worker 0, and is left with the labels last given to Label. Run allocates nothing.
func (p *Pool) Run(t Task) {
	defer pprof.SetGoroutineLabels(p.labels)
	if total := stopwatch.Load(); total != nil {
		start := time.Now()
		defer func() { total.Add(int64(time.Since(start))) }()
	}
	if len(p.shares) == 0 {
		t.Do(0)
		return
	}
	p.task = t
	p.pending.Store(int32(len(p.shares)))
	for i := range p.shares {
		p.shares[i].raise()
	}
	t.Do(0)
	// A worker that has not started by now has no core: doing its share beats waiting for it.
	for i := range p.shares {
		if p.shares[i].take() {
			p.do(i + 1)
		}
	}
	pprof.SetGoroutineLabels(phase.Waiting)
	p.done.await()
	p.task = nil
}

// stopwatch, if not nil, gains the nanoseconds of every Run.
var stopwatch atomic.Pointer[atomic.Int64]

// SerialFraction returns the share of a call's time that is spent outside Run.
// Like a CPU profile it covers the whole process, so no other pool may be running.
func SerialFraction(call func()) float64 {
	var shared atomic.Int64
	stopwatch.Store(&shared)
	defer stopwatch.Store(nil)
	start := time.Now()
	call()
	return 1 - float64(shared.Load())/float64(max(time.Since(start), 1))
}

// Close stops the workers. The pool must not run anything afterwards.
func (p *Pool) Close() {
	p.closed.Store(true)
	for i := range p.shares {
		p.shares[i].raise()
	}
	p.exited.Wait()
}

func (p *Pool) work(worker int) {
	for {
		pprof.SetGoroutineLabels(phase.Waiting)
		p.shares[worker-1].await()
		if p.closed.Load() {
			return
		}
		p.do(worker)
	}
}

func (p *Pool) do(worker int) {
	pprof.SetGoroutineLabels(p.labels)
	p.task.Do(worker)
	if p.pending.Add(-1) == 0 {
		p.done.raise()
	}
}

// signal is a flag that one goroutine waits for and any may take.
type signal struct {
	raised, asleep atomic.Bool
	bell           chan struct{}
	_              [2*cacheLine - 16]byte
}

func (s *signal) raise() {
	s.raised.Store(true)
	if s.asleep.Load() {
		select {
		case s.bell <- struct{}{}:
		default:
		}
	}
}

func (s *signal) take() bool { return s.raised.Load() && s.raised.CompareAndSwap(true, false) }

// await returns once it has taken the flag.
func (s *signal) await() {
	for !s.take() && !s.spin() {
		s.asleep.Store(true)
		if !s.raised.Load() {
			<-s.bell
		}
		s.asleep.Store(false)
	}
}

// spin tries to take the flag for spinTime.
func (s *signal) spin() bool {
	start, nextYield := time.Now(), yieldEvery
	for {
		for range pollsPerClockReading {
			if s.take() {
				return true
			}
		}
		switch elapsed := time.Since(start); {
		case elapsed > spinTime:
			return false
		case elapsed > nextYield:
			nextYield = elapsed + yieldEvery
			runtime.Gosched()
			yieldCore()
		}
	}
}
