package kernels

import "syscall"

// yieldCore lets a thread that is waiting for this core have it.
func yieldCore() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
