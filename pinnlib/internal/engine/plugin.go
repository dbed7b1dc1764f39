package engine

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/pjrt"
	"k8s.io/klog/v2"
)

// errNoPlugin is the error for a plugin that is not installed, or that is for a GPU where there is none.
var errNoPlugin = errors.New("no XLA plugin is installed for it on this machine")

// LoadPlugin loads one plugin, by its name or its absolute path, and returns the path. It touches no other plugin.
func LoadPlugin(name string) (path string, err error) {
	mutex.Lock()
	defer mutex.Unlock()
	return loadPlugin(name)
}

func loadPlugin(name string) (path string, err error) {
	err = quietly(func() error {
		plugin, err := pjrt.GetPlugin(name)
		if err == nil {
			path = plugin.Path()
		} else if strings.Contains(err.Error(), "not found in paths") {
			err = errNoPlugin
		}
		return err
	})
	return path, err
}

// candidates lists the plugins that could serve a request for one, or for any if it is empty, the best first.
func candidates(request string) iter.Seq[string] {
	first := []string{request}
	if request == "" {
		first = xla.DefaultPlugins
	}
	return func(yield func(string) bool) {
		for _, name := range first {
			if !yield(name) {
				return
			}
		}
		// Plugins for other devices, and those named by version, come last: to list them GoMLX loads
		// every plugin, and it lists none if one is damaged.
		var all []string
		_ = quietly(func() error { all = xla.GetAvailablePlugins(); return nil })
		for _, name := range all {
			serves := request == "" || strings.HasPrefix(name, request+"_v")
			if serves && !slices.Contains(first, name) && !yield(name) {
				return
			}
		}
	}
}

// quietly holds back GoMLX's log during a call, and makes an error of a panic. For a file that does
// not load, GoMLX logs the cause and then panics without it.
func quietly(call func() error) (err error) {
	var logged string
	defer klog.CaptureState().Restore()
	klog.SetLoggerWithOptions(klog.Logger{}, klog.WriteKlogBuffer(func(line []byte) {
		_, logged, _ = strings.Cut(strings.TrimSpace(string(line)), "] ") // The time and the source line come first.
	}))
	defer func() {
		if cause := recover(); cause != nil {
			err = errors.New(cmp.Or(logged, fmt.Sprint(cause)))
		}
	}()
	return call()
}
