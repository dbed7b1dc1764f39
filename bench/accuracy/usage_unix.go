//go:build unix

package main

import (
	"runtime"
	"syscall"
	"time"
)

// usage is the processor time and the largest resident size of this process so far.
func usage() (cpuSeconds, megabytes float64) {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // It fails only on bad arguments.
	unit := 1024.0
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()).Seconds(), float64(u.Maxrss) * unit / 1e6
}
