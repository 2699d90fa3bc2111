package geom

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestAWarmSamplerAllocatesNothingAndRemembersNothing(t *testing.T) {
	wake := must(NewDomain(append([]Axis{{Min: 0, Max: 16}}, space(-2, 7, -2, 2)...), less(Box, disk(0, 0, 0.5))))
	room := must(NewDomain(space(0, 1, 0, 1, 0, 1), less(Box, must(Ball(0, 0, 0, 0.5)))))
	door := must(room.Place(where(Bound{0, Equal, 1}, Bound{1, Below, 0.5})))
	for name, r := range map[string]*Region{
		"wake": wake.Whole(), "its boundary": wake.Boundary(), "room": room.Whole(), "its walls": room.Boundary(),
		"walls less a door": must(room.Place(Clause{Boundary: true, Except: []*Region{door}})),
		"sensors":           must(wake.PlaceListed(List{[]int{1, 2}, Points{Coordinates: wake.Whole().Sample(99, 1, Random).Coordinates}}, Clause{})),
		"two points":        must(NewDomain(space(0, 1), nil)).Boundary(),
	} {
		for _, method := range []Method{LowDiscrepancy, Random} {
			sampler, seed := r.NewSampler(method), uint64(0)
			if count := testing.AllocsPerRun(10, func() { seed++; sampler.Sample(256, seed) }); count != 0 {
				t.Errorf("%s: a sample allocates %g times", name, count)
			}
			for _, n := range []int{7, 300, 0, 64} {
				if got, want := sampler.Sample(n, 5), r.Sample(n, 5, method); got.Len() != want.Len() || n > 0 && !reflect.DeepEqual(got, want) {
					t.Errorf("%s: a used sampler's %d points differ from a new one's", name, n)
				}
			}
		}
	}
}

// Scrambled or not, the first 2^k points of Sobol's sequence have one in each of 2^k strips along every axis.
func TestSobolPointsAreStratified(t *testing.T) {
	const n = 512
	s, u := sequence{random: rand.New(rand.NewPCG(1, 2))}, make([]float64, MaxAxes)
	for range 3 {
		s.start(MaxAxes, 0)
		var taken [MaxAxes][n]bool
		for range n {
			s.next(u)
			for axis, x := range u {
				if taken[axis][int(x*n)] {
					t.Fatalf("two points share a strip of axis %d", axis)
				}
				taken[axis][int(x*n)] = true
			}
		}
	}
}
