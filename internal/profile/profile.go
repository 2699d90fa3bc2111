// Package profile sums a CPU profile by the labels of package phase.
package profile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/jetpinn/jetpinn/internal/phase"
)

// Part is the CPU time under one label.
type Part struct {
	Name string
	// Assembly is the part of Time that was spent in the kernels of package asm.
	Time, Assembly time.Duration
}

// Spent says where the time went. The lists start with the most time.
type Spent struct {
	Total Part
	// Phases add up to Total. Terms leave out the time that belongs to no one term.
	Phases, Terms []Part
}

// unlabelled is the phase of the garbage collector and the scheduler.
const unlabelled = "other"

// Read sums a profile that runtime/pprof wrote.
func Read(data []byte) (*Spent, error) {
	p, err := profile.ParseData(data)
	if err != nil {
		return nil, err
	}
	column, err := p.SampleIndexByName("cpu")
	if err != nil {
		return nil, err
	}
	spent := &Spent{Total: Part{Name: "total"}}
	for _, sample := range p.Sample {
		part := Part{Time: time.Duration(sample.Value[column])}
		if inKernel(sample) {
			part.Assembly = part.Time
		}
		spent.Total.add(part)
		spent.Phases = addTo(spent.Phases, cmp.Or(label(sample, phase.Key), unlabelled), part)
		if term := label(sample, phase.TermKey); term != "" {
			spent.Terms = addTo(spent.Terms, term, part)
		}
	}
	for _, parts := range [][]Part{spent.Phases, spent.Terms} {
		slices.SortFunc(parts, func(a, b Part) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Name, b.Name)) })
	}
	return spent, nil
}

func label(sample *profile.Sample, key string) string { return strings.Join(sample.Label[key], " ") }

// inKernel goes by the file, as Go's own assembly, such as memmove, is not to count.
func inKernel(sample *profile.Sample) bool {
	if len(sample.Location) == 0 || len(sample.Location[0].Line) == 0 {
		return false
	}
	file := sample.Location[0].Line[0].Function.Filename
	return strings.HasSuffix(file, ".s") && strings.HasSuffix(file[:strings.LastIndexByte(file, '/')+1], "/asm/")
}

func (p *Part) add(more Part) { p.Time, p.Assembly = p.Time+more.Time, p.Assembly+more.Assembly }

func addTo(parts []Part, name string, more Part) []Part {
	i := slices.IndexFunc(parts, func(p Part) bool { return p.Name == name })
	if i < 0 {
		i, parts = len(parts), append(parts, Part{Name: name})
	}
	parts[i].add(more)
	return parts
}
