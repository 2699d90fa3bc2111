package cluster

import (
	"bytes"
	"context"
	"encoding/gob"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// A Job is one of several independent pieces of work.
type Job struct {
	Index int
	// Threads is the number of workers that it may use. It depends only on the numbers of jobs, ranks and threads.
	Threads int
	// Abreast is the number of jobs that its rank runs at once, and Share the number that it runs in all.
	Abreast, Share int
	// Turns is the number of jobs, this one included, that are still to run one after another in its place.
	Turns int
}

// Deal does job i of n on rank i modulo Size, and returns every job's result on every rank. Results travel by encoding/gob.
// A rank runs its jobs in order, several at once, with no more workers in all than threads, or than GOMAXPROCS if that is 0.
//
// The first error cancels the context of that rank's other jobs, and is returned without waiting for the other ranks.
// They would wait for ever, so the caller must then end them.
func Deal[T any](ctx context.Context, c Cluster, n, threads int, do func(context.Context, Job) (T, error)) ([]T, error) {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	mine := (n - c.Rank() + c.Size() - 1) / c.Size()
	abreast := max(1, min(mine, threads))
	results := make([]T, n)
	group, jobs := errgroup.WithContext(ctx)
	group.SetLimit(abreast)
	for k := range mine {
		job := Job{Index: c.Rank() + k*c.Size(), Threads: threads / abreast, Abreast: abreast, Share: mine, Turns: (mine - k + abreast - 1) / abreast}
		group.Go(func() (err error) {
			results[job.Index], err = do(jobs, job)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i := range results {
		if err := Share(c, &results[i], i%c.Size()); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Share gives every rank the value that the rank from has. It travels by encoding/gob.
func Share[T any](c Cluster, value *T, from int) error {
	if c.Size() == 1 {
		return nil
	}
	var sent bytes.Buffer
	var parcel struct{ Value T } // gob takes a nil pointer only as a field
	if c.Rank() == from {
		parcel.Value = *value
		if err := gob.NewEncoder(&sent).Encode(&parcel); err != nil {
			return err
		}
		c.Broadcast(sent.Bytes(), from)
		return nil
	}
	err := gob.NewDecoder(bytes.NewReader(c.Broadcast(nil, from))).Decode(&parcel)
	*value = parcel.Value
	return err
}
