package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"runtime/trace"

	"github.com/jetpinn/jetpinn/internal/phase"
	"github.com/jetpinn/jetpinn/internal/profile"
)

type profileFlags struct {
	CPUProfile string `name:"cpuprofile" placeholder:"FILE" help:"Write a CPU profile, for go tool pprof, and show where the time went."`
	MemProfile string `name:"memprofile" placeholder:"FILE" help:"Write a heap profile, for go tool pprof."`
	Trace      string `placeholder:"FILE" help:"Write an execution trace, for go tool trace."`
}

// A recording stays in memory until the work is over, so that bad input leaves no file.
type recording struct {
	flag, path string
	start      func(*bytes.Buffer) error
	stop       func(*bytes.Buffer) error
	data       bytes.Buffer
}

// profiled does the work while it records what the flags ask for, on the first rank.
func (f *profileFlags) profiled(p *process, work func() error) (err error) {
	if p.cluster.Rank() != 0 {
		return work()
	}
	cpu := &recording{
		flag: "--cpuprofile", path: f.CPUProfile,
		start: func(b *bytes.Buffer) error { return pprof.StartCPUProfile(b) },
		stop:  func(*bytes.Buffer) error { pprof.StopCPUProfile(); return nil },
	}
	heap := &recording{
		flag: "--memprofile", path: f.MemProfile,
		start: func(*bytes.Buffer) error { return nil },
		stop:  func(b *bytes.Buffer) error { runtime.GC(); return pprof.Lookup("allocs").WriteTo(b, 0) },
	}
	events := &recording{
		flag: "--trace", path: f.Trace,
		start: func(b *bytes.Buffer) error { return trace.Start(b) },
		stop:  func(*bytes.Buffer) error { trace.Stop(); return nil },
	}
	// The CPU profile is innermost, so that it leaves out the writing of the others.
	return heap.around(func() error {
		return events.around(func() error {
			pprof.SetGoroutineLabels(phase.Setup)
			err := cpu.around(work)
			if cpu.data.Len() == 0 || exitStatus(err) == ExitBadInput {
				return err
			}
			return errors.Join(err, showTime(p, cpu.data.Bytes()))
		})
	})
}

func (r *recording) around(work func() error) error {
	if r.path == "" {
		return work()
	}
	err := checkWritable(filepath.Dir(r.path))
	if err == nil {
		err = r.start(&r.data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.flag, err)
	}
	if err = errors.Join(work(), r.stop(&r.data)); exitStatus(err) == ExitBadInput {
		return err
	}
	return errors.Join(err, os.MkdirAll(filepath.Dir(r.path), 0o777), os.WriteFile(r.path, r.data.Bytes(), 0o666))
}

// showTime writes the table of where the time went to standard error.
func showTime(p *process, cpuProfile []byte) error {
	spent, err := profile.Read(cpuProfile)
	if err != nil {
		return err
	}
	if spent.Total.Time == 0 {
		p.note("the work was over before the profiler took a sample")
		return nil
	}
	row := func(part profile.Part) string {
		return fmt.Sprintf("%s\t%.2f\t%.0f %%\t%.0f %%", brief(part.Name), part.Time.Seconds(),
			100*part.Time.Seconds()/spent.Total.Time.Seconds(), 100*part.Assembly.Seconds()/part.Time.Seconds())
	}
	const columns = "\tCPU seconds\tShare\tIn assembly"
	var page page
	section(&page, "Where the time went"+columns, append(spent.Phases, spent.Total), row)
	section(&page, "By term"+columns, spent.Terms, row)
	p.note("\n%s", bytes.TrimSpace(page.Bytes()))
	return nil
}
