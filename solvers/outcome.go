package solvers

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"

	"github.com/jetpinn/jetpinn/nn"
)

// outcome is how a run ended.
type outcome struct {
	// Result is nil if training failed.
	*Result
	facts
}

type facts struct {
	Failure string
	// Scales are the sizes that the run took the fields to have.
	Scales map[string]float64
	// Unsaved is why the checkpoint of an interrupted run is missing.
	Unsaved string
}

// interruption returns the error for a run that was interrupted, and otherwise nil.
func (o outcome) interruption(ctx context.Context) error {
	switch {
	case o.Result == nil || o.Stop != string(interrupted):
		return nil
	case o.Unsaved != "":
		return errors.New("interrupted, but the checkpoint was not saved: " + o.Unsaved)
	}
	return cmp.Or(ctx.Err(), context.Canceled) // It may have been another rank's context.
}

const notStarted = "the run was interrupted before it started"

// anyInterrupted reports whether any of the runs was interrupted, and whether its checkpoint is missing.
func anyInterrupted(outcomes []outcome) (was bool, unsaved string) {
	for _, out := range outcomes {
		was, unsaved = was || out.Failure == notStarted || out.Result != nil && out.Stop == string(interrupted), cmp.Or(unsaved, out.Unsaved)
	}
	return was, unsaved
}

// parcel is an outcome on its way to another rank. A Result's System cannot travel, and every rank has it.
type parcel struct {
	Facts    facts
	Result   []byte // as JSON, which leaves out the rest
	Model    *nn.Model
	History  []Record
	Conflict *Conflict
}

func (o outcome) GobEncode() (_ []byte, err error) {
	p := parcel{Facts: o.facts}
	if o.Result != nil {
		p.Model, p.History, p.Conflict = o.Model, o.History, o.Conflict
		p.Result, err = json.Marshal(o.Result)
	}
	var encoded bytes.Buffer
	err = cmp.Or(err, gob.NewEncoder(&encoded).Encode(p))
	return encoded.Bytes(), err
}

func (o *outcome) GobDecode(encoded []byte) error {
	var p parcel
	err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&p)
	if o.facts = p.Facts; err != nil || p.Result == nil {
		return err
	}
	o.Result = &Result{Model: p.Model, History: p.History, Conflict: p.Conflict}
	return json.Unmarshal(p.Result, o.Result)
}
