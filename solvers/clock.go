package solvers

import "time"

// nominalRate is the work, in float64 operations, that counts as a second when no time is set.
const nominalRate = 80e9

// defaultEffort is the most seconds of work that a run does by default.
const defaultEffort = 8

// clock measures a run against its budget, in seconds. Unless the user set a time, those are
// counted from the work done, so that a run does not depend on the machine or on what else it is doing.
type clock struct {
	start  time.Time
	real   bool
	budget float64
	work   float64
}

func (c *clock) wall() float64 { return time.Since(c.start).Seconds() }

func (c *clock) now() float64 {
	if c.real {
		return c.wall()
	}
	return c.work / nominalRate
}
