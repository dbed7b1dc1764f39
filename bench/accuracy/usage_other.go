//go:build !unix

package main

// usage is not measured here.
func usage() (cpuSeconds, megabytes float64) { return 0, 0 }
