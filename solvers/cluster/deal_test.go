package cluster_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/cluster/clustertest"
)

func TestDealGivesEveryRankEveryResult(t *testing.T) {
	job := func(index, threads, abreast, share, turns int) cluster.Job {
		return cluster.Job{Index: index, Threads: threads, Abreast: abreast, Share: share, Turns: turns}
	}
	for _, c := range []struct {
		ranks, threads int
		want           []cluster.Job
	}{
		{2, 1, []cluster.Job{}},
		{3, 4, []cluster.Job{job(0, 4, 1, 1, 1)}},
		{1, 2, []cluster.Job{job(0, 1, 2, 3, 2), job(1, 1, 2, 3, 1), job(2, 1, 2, 3, 1)}},
		{2, 4, []cluster.Job{job(0, 2, 2, 2, 1), job(1, 4, 1, 1, 1), job(2, 2, 2, 2, 1)}},
		{2, 1, []cluster.Job{job(0, 1, 1, 3, 3), job(1, 1, 1, 2, 2), job(2, 1, 1, 3, 2), job(3, 1, 1, 2, 1), job(4, 1, 1, 3, 1)}},
	} {
		clustertest.Run(c.ranks, func(ranks cluster.Cluster) {
			got, err := cluster.Deal(t.Context(), ranks, len(c.want), c.threads, func(_ context.Context, job cluster.Job) (cluster.Job, error) {
				if job.Index%c.ranks != ranks.Rank() {
					t.Errorf("rank %d of %d was dealt job %d", ranks.Rank(), c.ranks, job.Index)
				}
				return job, nil
			})
			if err != nil || !slices.Equal(got, c.want) {
				t.Errorf("rank %d of %d has %v, %v; want %v", ranks.Rank(), c.ranks, got, err, c.want)
			}
		})
	}
}

func TestDealCancelsTheOtherJobsAfterAnError(t *testing.T) {
	failure := errors.New("failure")
	_, err := cluster.Deal(t.Context(), cluster.Alone{}, 2, 2, func(ctx context.Context, job cluster.Job) (int, error) {
		if job.Index == 1 {
			return 0, failure
		}
		<-ctx.Done()
		return 0, ctx.Err()
	})
	if !errors.Is(err, failure) {
		t.Errorf("the error is %v", err)
	}
}

func TestShareReplacesTheWholeValue(t *testing.T) {
	clustertest.Run(3, func(ranks cluster.Cluster) {
		// gob sends neither zeros nor nil pointers, so those must still replace what a rank had.
		value, pointer := struct{ A, B int }{ranks.Rank() - 1, 7 * ranks.Rank()}, new(int)
		if ranks.Rank() == 1 {
			pointer = nil
		}
		err := errors.Join(cluster.Share(ranks, &value, 1), cluster.Share(ranks, &pointer, 1))
		if err != nil || value.A != 0 || value.B != 7 || pointer != nil {
			t.Errorf("rank %d has %v, %v, %v", ranks.Rank(), value, pointer, err)
		}
	})
}
