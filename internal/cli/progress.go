package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/jetpinn/jetpinn/solvers"
)

// progress shows how training goes. A step can last 100 µs, so update does next to nothing.
type progress interface {
	update(solvers.Progress)
	close()
}

func newProgress(p *process) progress {
	if file, ok := p.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		return newProgressBar(p)
	}
	return &progressLog{process: p, interval: time.Second}
}

func describe(state solvers.Progress, elapsed time.Duration) string {
	return fmt.Sprintf("%3.0f%%  %.1f s  %s %d  loss %.2e  best %.2e",
		100*state.Done, elapsed.Seconds(), state.Optimizer, state.Iteration, state.Loss, state.Validation)
}

// progressLog writes a line for the first step, and then at doubling intervals up to maxLogInterval.
type progressLog struct {
	*process
	next, interval time.Duration
}

const maxLogInterval = 30 * time.Second

func (l *progressLog) update(state solvers.Progress) { l.updateAt(state, time.Since(l.started)) }

func (l *progressLog) updateAt(state solvers.Progress, elapsed time.Duration) {
	if elapsed >= l.next {
		l.note("%s", describe(state, elapsed))
		l.next, l.interval = elapsed+l.interval, min(2*l.interval, maxLogInterval)
	}
}

func (*progressLog) close() {}

// progressBar only stores each step's state, which the bar reads when it is next drawn.
type progressBar struct {
	container *mpb.Progress
	bar       *mpb.Bar

	mutex  sync.Mutex
	latest solvers.Progress
}

func newProgressBar(p *process) *progressBar {
	const total = 1000
	b := &progressBar{container: mpb.New(mpb.WithOutput(p.stderr))}
	b.bar = b.container.AddBar(total,
		mpb.BarWidth(22),
		mpb.BarFillerMiddleware(func(filler mpb.BarFiller) mpb.BarFiller {
			return mpb.BarFillerFunc(func(w io.Writer, s decor.Statistics) error {
				s.Current = int64(total * b.state().Done)
				return filler.Fill(w, s)
			})
		}),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string {
			state := b.state()
			if state.Optimizer == "" {
				return "preparing"
			}
			return describe(state, time.Since(p.started))
		})),
	)
	return b
}

func (b *progressBar) update(state solvers.Progress) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.latest = state
}

func (b *progressBar) state() solvers.Progress {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.latest
}

func (b *progressBar) close() {
	b.bar.Abort(true)
	b.container.Wait()
}
