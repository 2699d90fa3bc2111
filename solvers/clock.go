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
	// read is the real time at the last tick. It stands still in between, so that ranks and resumed runs decide alike.
	read float64
	// A resumed run starts from these readings. Its clock is fast by haste, if it now has less time than it had left.
	earlierTime, earlierWall, haste float64
}

func (c *clock) wall() float64 { return c.earlierWall + time.Since(c.start).Seconds() }

func (c *clock) reading() float64 {
	return c.earlierTime + max(1, c.haste)*time.Since(c.start).Seconds()
}

func (c *clock) now() float64 {
	if c.real {
		return c.read
	}
	return c.work / nominalRate
}

// resume takes over the budget and readings of the run that was broken off.
func (c *clock) resume(budget, reading, wall float64) {
	c.budget, c.haste, c.earlierTime, c.earlierWall = budget, (budget-reading)/c.budget, reading, wall
}
