package solvers

import (
	"fmt"
	"slices"
	"time"

	"github.com/jetpinn/jetpinn/solvers/cluster"
)

// The recipe is ordinary code, and its place in that code cannot be saved. But all that it does follows from the outcomes of
// its stages. So a run keeps those in a journal, and resumes by following the recipe from the start, with the journal's
// outcomes in place of training, until it meets the stage that was under way.

// journal is a run's checkpoint. It is stored by encoding/gob.
type journal struct {
	// Finished are the stages that have ended, and Current is the one under way, if there is one.
	Finished []entry
	Current  entry
	Records  snapshot
	// Budget is the run's, Time its clock, and Wall the seconds that it has taken.
	Budget, Time, Wall float64
}

type entry struct {
	// Stage tells a recipe that has taken another turn, as rounding on another machine can make it.
	Stage string
	State snapshot
	End   ending
}

// keeper writes and replays a run's journal.
type keeper struct {
	journal
	store    *checkpoints // nil if none are kept
	name     string
	replayed int       // how many of Finished the recipe has passed
	due      time.Time // the next save
	// trouble is a warning, and failure the error of the latest save.
	trouble string
	failure error
}

func (f *fit) describeStage(st stage) string {
	text := fmt.Sprintf("%s %s, %d weights, %d points, from %.6g", st.Optimizer, st.Precision, len(f.trial.weights), st.Points, f.span.from)
	// An earlier run of the same problem may have chosen these.
	if f.system.Filter.Active() {
		text += fmt.Sprint(", spacing ", f.system.Filter.Spacing)
	}
	if f.start != nil {
		text += fmt.Sprintf(", after %.9g", rms(f.startWindow().Weights))
	}
	return text
}

// openJournal reads the run's checkpoint, if it has one.
func (r *run) openJournal() (err error) {
	k := &r.keeper
	if k.store == nil {
		return nil
	}
	if r.ranks.Rank() == 0 {
		if k.journal, err = k.store.load(k.name); err != nil {
			return err
		}
	}
	if err := cluster.Share(r.ranks, &k.journal, 0); err != nil {
		return err
	}
	if k.due = time.Now().Add(k.store.every); k.Records.restore(r.records()) {
		r.clock.resume(k.Budget, k.Time, k.Wall)
	}
	return nil
}

// replay gives a stage the outcome that it had before, if it had one.
func (f *fit) replay(st stage) (end ending, replayed bool) {
	k := &f.keeper
	if k.replayed == len(k.Finished) {
		return "", false
	}
	e := k.Finished[k.replayed]
	if e.Stage != f.describeStage(st) || !e.State.restore(f.outcome()) {
		f.leaveJournal()
		return "", false
	}
	k.replayed++
	return e.End, true
}

// resume puts a stage that has just begun where it was in the checkpoint, if it was under way there.
func (s *session) resume() {
	e := s.keeper.Current
	if s.keeper.Current = (entry{}); e.State == nil {
		return
	}
	if e.Stage != s.describeStage(s.stage) || !e.State.restore(s.state()) {
		s.leaveJournal()
		return
	}
	s.giveWeights()
	for i := range s.training.streams {
		s.training.load(i)
	}
}

// leaveJournal drops what has not been replayed.
func (r *run) leaveJournal() {
	k := &r.keeper
	k.Finished, k.Current = k.Finished[:k.replayed], entry{}
	k.trouble = fmt.Sprintf("the checkpoint could be followed only to iteration %d, and training went on from there; another machine, thread count or version can cause that", r.iterations)
	r.history.records = slices.DeleteFunc(r.history.records, func(record Record) bool { return record.Iteration > r.iterations })
}

// finish notes the outcome of a stage.
func (f *fit) finish(st stage, end ending) {
	k := &f.keeper
	if f.interrupted { // From then on, the run does not do what an unbroken one would.
		return
	}
	stop := f.tick()
	if k.store != nil {
		k.Finished, k.replayed = append(k.Finished, entry{f.describeStage(st), takeSnapshot(f.outcome()), end}), k.replayed+1
	}
	f.pause(stop, nil)
}

// tick reads the clock, and reports whether the run is to stop. All ranks go by the first one's clock, and stop if any does.
func (r *run) tick() (stop bool) {
	r.shared = [2]float64{}
	if r.clock.real && r.ranks.Rank() == 0 {
		r.shared[0] = r.clock.reading()
	}
	if r.ctx.Err() != nil {
		r.shared[1] = 1
	}
	r.ranks.Sum(r.shared[:])
	r.clock.read = r.shared[0]
	return r.shared[1] > 0
}

// pause saves a checkpoint if one is due or the run is to stop. The session is nil between stages.
func (r *run) pause(stop bool, s *session) {
	if r.keeper.store != nil && (stop || time.Now().After(r.keeper.due)) {
		r.save(s)
	}
	r.interrupted = r.interrupted || stop
}

func (r *run) save(s *session) {
	const mostShare = 20 // Saving takes at most one part in so many of the time, unless the user asks for more.
	k, began := &r.keeper, time.Now()
	if k.store == nil || r.interrupted || r.ranks.Rank() != 0 {
		return
	}
	saved := journal{k.Finished, entry{}, takeSnapshot(r.records()), r.clock.budget, r.clock.read, r.clock.wall()}
	if s != nil {
		saved.Current = entry{Stage: s.describeStage(s.stage), State: takeSnapshot(s.state())}
	}
	if k.failure = k.store.save(k.name, saved); k.failure != nil {
		k.trouble = "a checkpoint was not saved: " + k.failure.Error()
	}
	wait := k.store.every
	if wait >= defaultCheckpointEvery {
		wait = max(wait, mostShare*time.Since(began))
	}
	k.due = time.Now().Add(wait)
}
