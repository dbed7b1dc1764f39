// Package parallel spreads a loop over the cores that are free.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// spare holds a token for each goroutine that helps a loop, so that nested loops start no more than there are cores.
var spare = make(chan struct{}, runtime.GOMAXPROCS(0)-1)

// For calls work(0) to work(n-1), in any order and perhaps at once. It repeats a panic in the caller.
func For(n int, work func(i int)) {
	var next atomic.Int64
	var helpers sync.WaitGroup
	var failure atomic.Pointer[any]
	var loop func()
	loop = func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.CompareAndSwap(nil, &cause)
			}
		}()
		for i := int(next.Add(1)) - 1; i < n && failure.Load() == nil; i = int(next.Add(1)) - 1 {
			if i < n-1 && recruit() {
				helpers.Go(func() {
					defer func() { <-spare }()
					loop()
				})
			}
			work(i)
		}
	}
	loop()
	helpers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

func recruit() bool {
	select {
	case spare <- struct{}{}:
		return true
	default:
		return false
	}
}
