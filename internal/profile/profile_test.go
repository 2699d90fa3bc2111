package profile

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/google/pprof/profile"
)

func TestRead(t *testing.T) {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples"}, {Type: "cpu"}}}
	add := func(time int64, file string, labels map[string][]string) {
		id := uint64(len(p.Sample) + 1)
		function := &profile.Function{ID: id, Filename: file}
		location := &profile.Location{ID: id, Line: []profile.Line{{Function: function}}}
		p.Function, p.Location = append(p.Function, function), append(p.Location, location)
		p.Sample = append(p.Sample, &profile.Sample{Value: []int64{1, time}, Location: []*profile.Location{location}, Label: labels})
	}
	add(1, "/go/src/runtime/memmove_amd64.s", nil)
	add(2, "/src/jetpinn/asm/asm.go", map[string][]string{"phase": {"gradient"}, "term": {"wall"}})
	add(4, "/src/jetpinn/asm/avx2_float32_amd64.s", map[string][]string{"phase": {"gradient"}, "term": {"inlet"}})
	add(8, "jetpinn@v1.0.0/asm/neon_float32_arm64.s", map[string][]string{"phase": {"JᵀJ"}, "term": {"wall"}})
	var data bytes.Buffer
	if err := p.Write(&data); err != nil {
		t.Fatal(err)
	}
	want := &Spent{
		Total:  Part{"total", 15, 12},
		Phases: []Part{{"JᵀJ", 8, 8}, {"gradient", 6, 4}, {"other", 1, 0}},
		Terms:  []Part{{"wall", 10, 8}, {"inlet", 4, 4}},
	}
	if got, err := Read(data.Bytes()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if _, err := Read([]byte("not a profile")); err == nil {
		t.Error("text was read as a profile")
	}
}
