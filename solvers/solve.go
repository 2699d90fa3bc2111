package solvers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/jetpinn/jetpinn/kernels"
	"github.com/jetpinn/jetpinn/nn"
	"github.com/jetpinn/jetpinn/solvers/cluster"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// Options holds what belongs to one run and not to the problem. The zero value works.
type Options struct {
	// Threads is the number of workers. The default is the process's CPU limit.
	Threads int
	// Time is a budget that the run plans its schedule around. By default the run ends by counting
	// work instead, so that the same seed, instruction set and Threads give the same bits.
	Time time.Duration
	// Memory is the bytes that the run may plan to take. The default is AvailableMemory.
	Memory int64
	// DataDir is searched first, by base name, for every data file and download.
	DataDir string
	// Start is a model whose networks are trained on, in place of random ones. The problem must have its coordinates and fields.
	Start *nn.Model

	// Checkpoints is a folder in which the run saves its state: from time to time, when ctx is cancelled, and at its end.
	// If the folder holds a run already, Solve goes on from there, or returns ErrResume. The default is to save nothing.
	Checkpoints string
	// CheckpointEvery is the time between those saves. The default is 30 s.
	CheckpointEvery time.Duration
	// Cluster, if set, is a group of processes that all call Solve with the same problem. They share out the points,
	// or else the members of an ensemble, and all get the result. After an error on one, the caller must end the others.
	Cluster cluster.Cluster

	// Ready, if set, is called once the problem has been checked, before Checkpoints is read or written. An error ends the run.
	Ready func() error
	// Progress, if set, is called after each iteration. It should return quickly. It runs on Solve's goroutine,
	// unless several runs train side by side, as for an ensemble: they then take turns to call it.
	Progress func(Progress)
}

// Solve trains a model for the problem and scores it.
//
// A mistake in the problem is a *problem.Error. If ctx is cancelled during training,
// Solve returns the best model so far together with the context's error, or else with that of saving the checkpoint.
func Solve(ctx context.Context, p *problem.Problem, options Options) (*Result, error) {
	t, err := newTask(ctx, p, options)
	if err != nil {
		return nil, err
	}
	spacings, out, err := t.chooseSpacing(ctx)
	switch {
	case err != nil, out.Result != nil: // failed or interrupted already
	case t.system.Train.Ensemble > 1:
		out, err = t.solveEnsemble(ctx)
	default:
		out, err = t.solve(ctx)
	}
	if err != nil {
		if t.store != nil && t.Cluster.Rank() == 0 {
			t.store.abandon()
		}
		return nil, err
	}
	out.Spacings, out.Seconds = spacings, max(out.Seconds, time.Since(t.began).Seconds())
	if out.Model.Domain, err = p.DomainText(t.system); err != nil {
		return nil, err
	}
	return out.Result, out.interruption(ctx)
}

// newTask compiles the problem, and sees that all ranks, and any checkpoints, are for the same one.
func newTask(ctx context.Context, p *problem.Problem, options Options) (t *task, err error) {
	t = &task{Options: options, name: "run", share: 1, began: time.Now()}
	t.Cluster, t.Threads = cmp.Or[cluster.Cluster](t.Cluster, cluster.Alone{}), cmp.Or(max(t.Threads, 0), runtime.GOMAXPROCS(0))
	t.Memory = cmp.Or(max(t.Memory, 0), AvailableMemory())
	if t.system, err = p.Compile(ctx, problem.Options{DataDir: t.DataDir}); err != nil {
		return nil, err
	}
	if err := checkStart(t.system, t.Start); err != nil {
		return nil, err
	}
	var fingerprint problem.Fingerprint
	if t.Checkpoints != "" || t.Cluster.Size() > 1 {
		if fingerprint = p.Fingerprint(t.system); t.Start != nil {
			file, err := t.Start.Encode()
			if err != nil {
				return nil, err
			}
			sum := sha256.Sum256(file)
			fingerprint["the model to start from"] = fmt.Sprintf("checksum %x", sum[:8])
		}
	}
	if err := t.agree(fingerprint); err != nil {
		return nil, err
	}
	abreast := min(max(1, t.system.Train.Ensemble), t.Threads)
	if err := checkRoom(t.system, abreast, t.Threads/abreast, t.Memory); err != nil {
		return nil, err
	}
	if t.Ready != nil {
		if err := t.Ready(); err != nil {
			return nil, err
		}
	}
	return t, t.openCheckpoints(fingerprint)
}

// agree checks that this rank would compute the same bits as the first, and takes that one's time, and the least threads and memory of any.
func (t *task) agree(fingerprint problem.Fingerprint) error {
	type terms struct {
		Problem problem.Fingerprint
		ISA     string
		Time    time.Duration
	}
	own := terms{fingerprint, kernels.Active().String(), t.Time}
	first, rank := own, t.Cluster.Rank()
	if err := cluster.Share(t.Cluster, &first, 0); err != nil {
		return err
	}
	if changes := own.Problem.Changes(first.Problem); changes != "" {
		return fmt.Errorf("rank %d has another problem than rank 0: %s", rank, changes)
	}
	if own.ISA != first.ISA {
		return fmt.Errorf("rank %d uses %s and rank 0 uses %s: set JETPINN_ISA to an instruction set that all have", rank, own.ISA, first.ISA)
	}
	least := func(own float64) float64 {
		all := make([]float64, t.Cluster.Size())
		all[rank] = own
		t.Cluster.Sum(all)
		return slices.Min(all)
	}
	t.Time, t.Threads, t.Memory = first.Time, int(least(float64(t.Threads))), int64(least(float64(min(t.Memory, 1<<53))))
	return nil
}

func (t *task) openCheckpoints(fingerprint problem.Fingerprint) (err error) {
	if t.Checkpoints == "" {
		return nil
	}
	t.store = &checkpoints{dir: t.Checkpoints, every: cmp.Or(t.CheckpointEvery, defaultCheckpointEvery)}
	if t.Cluster.Rank() == 0 {
		if t.store.manifest, err = openManifest(t.Checkpoints, fingerprint, max(t.Time, 0)); err != nil {
			return err
		}
	}
	err = cluster.Share(t.Cluster, &t.store.manifest, 0)
	t.Time = cmp.Or(max(t.Time, 0), t.store.Time)
	return err
}
