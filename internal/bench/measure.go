package bench

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/cluster"
)

// Result is a workload's speed. Each time is a median.
type Result struct {
	Workload  string `json:"workload"`
	Precision string `json:"precision"`
	Threads   int    `json:"threads"` // on each rank
	Ranks     int    `json:"ranks"`
	ISA       string `json:"isa"`

	StepMS      float64 `json:"step_ms,omitempty"`      // one loss and its gradient
	IterationMS float64 `json:"iteration_ms,omitempty"` // one whole step of the optimiser
	LatencyNS   float64 `json:"latency_ns,omitempty"`   // one point, on one thread
	PointsPerS  float64 `json:"points_per_s,omitempty"` // a batch, on all threads

	// SerialFraction is the share of a step or iteration that workers cannot share. It is measured on one thread only.
	SerialFraction float64 `json:"serial_fraction,omitempty"`
	// SerialMS is the mean time of that part, which every rank repeats. It leaves out messages.
	SerialMS float64 `json:"serial_ms,omitempty"`

	// The means for a step or iteration, on rank 0, of the messages between ranks. Their time includes waiting for slower ranks.
	Messages     float64 `json:"messages,omitempty"`
	MessageBytes float64 `json:"message_bytes,omitempty"`
	MessageMS    float64 `json:"message_ms,omitempty"`

	// GFLOPS counts only dense layers, JᵀJ and its factors. PeakGFLOPS is all the threads' rate of multiply-adds in registers.
	GFLOPS     float64 `json:"gflops"`
	PeakGFLOPS float64 `json:"peak_gflops"`
	PeakShare  float64 `json:"peak_share"`
}

// meter times things on some threads, for about a set time each.
type meter struct {
	threads int
	length  time.Duration
	// The same ranks twice: for the work that is timed, and for the meter's own messages.
	work, own traffic
}

func newMeter(ranks cluster.Cluster, threads int, length time.Duration) *meter {
	return &meter{threads, length, traffic{Cluster: ranks}, traffic{Cluster: ranks}}
}

// Measure times the workload for about that long, after a warm-up. With 0 threads it uses every CPU.
// All the ranks must call it. They share out training, but each predicts on its own.
func (w Workload) Measure(ranks cluster.Cluster, threads int, length time.Duration) (*Result, error) {
	if threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	if w.alone {
		ranks = cluster.Alone{}
	}
	m, r := newMeter(ranks, threads, length), &Result{Workload: w.Name, Threads: threads, Ranks: ranks.Size(), ISA: kernels.Active().String()}
	if err := w.measure(m, w, r); err != nil {
		return nil, err
	}
	r.PeakGFLOPS = m.peak(r.Precision)
	r.PeakShare = r.GFLOPS / r.PeakGFLOPS
	return r, nil
}

func seconds(call func()) float64 {
	start := time.Now()
	call()
	return max(time.Since(start), 1).Seconds()
}

// repeat returns the seconds of each of as many calls as fit in that time, and at least one. Rank 0's clock decides.
func (m *meter) repeat(length time.Duration, call func()) (times []float64) {
	for start, over := time.Now(), []float64{0}; over[0] == 0; m.own.Sum(over) {
		if times = append(times, seconds(call)); m.own.Rank() == 0 && time.Since(start) >= length {
			over[0] = 1
		}
	}
	return times
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// time returns the median seconds of a call.
func (m *meter) time(call func()) float64 {
	m.repeat(m.length/4, call)
	return median(m.repeat(m.length, call))
}

// account takes some steps, and records their messages and serial time. With several threads, waiting would blur the latter, so it is 0.
func (m *meter) account(r *Result, takeSteps func() (steps int)) {
	m.work.tally, m.own.tally = tally{}, tally{}
	var steps, total float64
	call := func() { total = seconds(func() { steps = float64(takeSteps()) }) }
	if m.threads == 1 {
		outside := kernels.SerialFraction(call)
		serial := outside*total - m.work.seconds - m.own.seconds
		r.SerialFraction, r.SerialMS = serial/(total-m.own.seconds), 1e3*serial/steps
	} else {
		call()
	}
	r.Messages, r.MessageBytes, r.MessageMS = m.work.messages/steps, m.work.bytes/steps, 1e3*m.work.seconds/steps
}

// task is a function that a pool runs.
type task func(worker int)

func (t task) Do(worker int) { t(worker) }

// peak returns the GFLOP/s of all the threads of all ranks together, in the best of some short bursts.
func (m *meter) peak(precision string) float64 {
	const iterations = 400_000 // a millisecond or two
	burst := kernels.For[float64]().Peak
	if precision == "float32" {
		burst = kernels.For[float32]().Peak
	}
	pool, flops := kernels.NewPool(m.threads), make([]float64, m.threads)
	defer pool.Close()
	best := slices.Min(m.repeat(m.length/5, func() { pool.Run(task(func(worker int) { flops[worker] = burst(iterations) })) }))
	rate := []float64{floats.Sum(flops) / best / 1e9}
	m.own.Sum(rate)
	return rate[0]
}

func (m *meter) step(w Workload, r *Result) error {
	b, precision, err := w.start(&m.work, m.threads)
	if err != nil {
		return err
	}
	defer b.Close()
	gradient, before := weightsOf(b), b.Flops()
	b.Gradient(gradient)
	flops := b.Flops() - before
	var each float64
	m.account(r, func() (steps int) {
		each = m.time(func() { b.Gradient(gradient); steps++ })
		return steps
	})
	r.Precision, r.StepMS, r.GFLOPS = precision, 1e3*each, flops/each/1e9
	return nil
}

// iterationsPerSecond of the meter's length are timed. A count, and not a time, fixes them because later iterations take more corrections.
const iterationsPerSecond = 60

func (m *meter) iteration(w Workload, r *Result) error {
	b, precision, err := w.start(&m.work, m.threads)
	if err != nil {
		return err
	}
	defer b.Close()
	if err := b.Iterate(); err != nil { // The first allocates the matrices.
		return err
	}
	times, before := make([]float64, max(1, int(iterationsPerSecond*min(m.length.Seconds(), 2)))), b.Flops()
	m.account(r, func() int {
		for i := 0; i < len(times) && err == nil; i++ {
			times[i] = seconds(func() { err = b.Iterate() })
		}
		return len(times)
	})
	if err != nil {
		return err
	}
	r.Precision, r.IterationMS, r.GFLOPS = precision, 1e3*median(times), (b.Flops()-before)/floats.Sum(times)/1e9
	return nil
}

func prediction[T kernels.Float](m *meter, w Workload, r *Result) error {
	const (
		batch = 100_000
		calls = 1000 // of one point each, timed together because one is too quick for the clock
	)
	b, precision, err := w.start(&m.work, 1)
	if err != nil {
		return err
	}
	model := b.Model()
	b.Close()
	p, err := nn.NewPredictor[T](model, w.fields...)
	if err != nil {
		return err
	}
	in, out, random := p.Inputs(), p.Outputs(), rand.New(rand.NewPCG(1, 1))
	points, results := make([]T, batch*in), make([]T, batch*out)
	for i := range points {
		axis := model.Axes[i%in]
		points[i] = T(axis.Min + (axis.Max-axis.Min)*random.Float64())
	}
	r.Precision, r.LatencyNS = precision, 1e9/calls*m.time(func() {
		for i := range calls {
			p.Predict(results[i*out:][:out], points[i*in:][:in])
		}
	})
	r.PointsPerS = batch / m.time(func() { p.PredictParallel(results, points, m.threads) })
	r.GFLOPS = r.PointsPerS * forwardFlops(model, w.fields) / 1e9
	return nil
}

// forwardFlops returns the operations of the dense layers that give those fields, or all, at a point.
func forwardFlops(model *nn.Model, fields []string) float64 {
	if fields == nil {
		fields = model.Fields
	}
	graph, exprs := &model.Members[0][0].Graph, []diff.Expr(nil)
	for _, name := range fields {
		exprs = append(exprs, graph.Outputs[diff.Field(name)])
	}
	return float64(nn.NewPlan[float64](graph, diff.Coordinates(model.Coordinates()), exprs, false).Flops())
}
