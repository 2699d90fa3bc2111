// Embed serves a built-in model's values and derivatives to a deadline, and prints how long the calls took.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/jetpinn/jetpinn/nn"
)

//go:embed model.safetensors
var modelFile []byte

// expressions are the velocity, the vorticity and the pressure's gradient.
var expressions = []string{"u", "v", "v_x - u_y", "p_x", "p_y"}

const maxCalls = 100_000_000 // every latency is kept

func main() {
	log.SetFlags(0)
	calls := flag.Int("calls", 1_000_000, "number of predictions")
	deadline := flag.Duration("deadline", 10*time.Microsecond, "time allowed for each")
	garbage := flag.Bool("garbage", false, "keep the garbage collector busy from another goroutine")
	flag.Parse()
	if err := run(os.Stdout, *calls, *deadline, *garbage); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, calls int, deadline time.Duration, garbage bool) error {
	if calls < 1 || calls > maxCalls {
		return fmt.Errorf("-calls must be from 1 to %d", maxCalls)
	}
	if deadline <= 0 {
		return errors.New("-deadline must be positive")
	}
	model, err := nn.Decode(modelFile)
	if err != nil {
		return err
	}
	predictor, err := nn.NewPredictor[float64](model, expressions...)
	if err != nil {
		return err
	}

	ctx, stop := context.WithCancel(context.Background())
	var load sync.WaitGroup
	if garbage {
		load.Go(func() { makeGarbage(ctx) })
	}
	latencies := serve(model, predictor, calls)
	stop()
	load.Wait()

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	_, err = fmt.Fprintf(out, "%scollections  %d\n", summary(latencies, deadline), memory.NumGC)
	return err
}

// serve predicts at random points of the model's box, one at a time. Its loop allocates nothing.
func serve(model *nn.Model, predictor *nn.Predictor[float64], calls int) []time.Duration {
	point, results := make([]float64, predictor.Inputs()), make([]float64, predictor.Outputs())
	latencies := make([]time.Duration, calls)
	for call := range latencies {
		for i, axis := range model.Axes {
			point[i] = axis.Min + rand.Float64()*(axis.Max-axis.Min)
		}
		start := time.Now()
		predictor.Predict(results, point)
		latencies[call] = time.Since(start)
	}
	return latencies
}

// summary sorts the latencies, and gives their percentiles by nearest rank.
func summary(latencies []time.Duration, deadline time.Duration) string {
	slices.Sort(latencies)
	n := len(latencies)
	permille := func(p int64) time.Duration { return latencies[(int64(n)*p-1)/1000] }
	met, _ := slices.BinarySearch(latencies, deadline+1)
	return fmt.Sprintf("median       %v\n99th         %v\n99.9th       %v\nslowest      %v\nlate         %d of %d, beyond %v\n",
		permille(500), permille(990), permille(999), latencies[n-1], n-met, n, deadline)
}

// makeGarbage keeps replacing small objects that hold pointers, so the collector has both to mark and to sweep.
func makeGarbage(ctx context.Context) {
	live := make([][]*int, 1<<16)
	for ctx.Err() == nil {
		for i := range live {
			live[i] = []*int{new(int), new(int), new(int), new(int)}
		}
	}
}
