// Package engine chooses a GoMLX backend and runs compiled graphs on it. Like GoMLX it reports
// failures in a graph by panicking, which Guard turns into errors at the library's boundary.
package engine

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	_ "github.com/gomlx/compute/gobackend" // registers "go"
	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/pjrt"
)

// Engine is an open backend. It is safe for concurrent use.
type Engine struct {
	// Name is "go", "xla:cpu", "xla:cuda" or "xla:" and a plugin's path.
	Name string
	// Fallback is true if the pure-Go backend stands in for a missing plugin.
	Fallback bool

	backend compute.Backend
	cache   sync.Map // of key to func() *Program
}

var (
	mutex   sync.Mutex
	engines = map[string]*Engine{}
)

// Open returns the named backend: "go", "xla" or "xla:PLUGIN". An empty name means $GOMLX_BACKEND,
// or else the best one that starts; a line on stderr says why a better one did not. Nothing is downloaded.
func Open(name string) (e *Engine, err error) {
	mutex.Lock()
	defer mutex.Unlock()
	defer Guard(&err)
	name = cmp.Or(name, os.Getenv(compute.ConfigEnvVar))
	if engines[name] == nil {
		if engines[name], err = open(name); err != nil {
			return nil, err
		}
	}
	return engines[name], nil
}

func open(name string) (e *Engine, err error) {
	head, options, _ := strings.Cut(name, ",")
	kind, plugin, _ := strings.Cut(head, ":")
	if kind == "go" {
		return openGo(false)
	}
	if kind != "" && kind != "xla" {
		return nil, fmt.Errorf("unknown backend %q; use go, xla, xla:cpu or xla:cuda", name)
	}
	e, failure := openXLA(plugin, options)
	switch {
	case e == nil && name != "":
		return nil, fmt.Errorf("backend %q: %s; `pinn setup` installs a plugin", name, cmp.Or(failure, errNoPlugin.Error()))
	case e == nil:
		e, err = openGo(failure == "")
	}
	if failure != "" && err == nil {
		fmt.Fprintf(os.Stderr, "Using backend %s, since %s\n", e.Name, failure)
	}
	return e, err
}

func openGo(fallback bool) (*Engine, error) {
	backend, err := compute.NewWithConfig("go:ops_sequential") // Its parallel mode can deadlock.
	if err != nil {
		return nil, fmt.Errorf("backend \"go\": %w", err)
	}
	return &Engine{Name: "go", Fallback: fallback, backend: backend}, nil
}

// openXLA starts the first plugin that can serve the request, or returns nil. It also says, in one line,
// why any that are installed did not start.
func openXLA(request, options string) (e *Engine, failure string) {
	xla.EnableAutoInstall(false)
	var failures []string
	for plugin := range candidates(request) {
		backend, err := start(plugin, options)
		if err == nil {
			e = &Engine{Name: "xla:" + cmp.Or(request, plugin), backend: backend}
			break
		}
		if err != errNoPlugin {
			cause := strings.Join(strings.Fields(err.Error()), " ")
			failures = append(failures, fmt.Sprintf("the XLA plugin %q does not start: %s", plugin, cause))
		}
	}
	return e, strings.Join(failures, "; ")
}

func start(plugin, options string) (backend compute.Backend, err error) {
	defer Guard(&err)
	path, err := loadPlugin(plugin)
	if err != nil {
		return nil, err
	}
	// Given a name, GoMLX loads every plugin. Given a path such as /home/nvidia/..., it assumes a GPU.
	if pjrt.IsCUDAName(path) == pjrt.IsCUDAName(plugin) {
		plugin = path
	}
	// TF32 keeps ten bits of a product, too few for second derivatives.
	return xla.New(plugin + ",tf32=false," + options)
}

// IsXLA reports whether graphs are compiled, as opposed to interpreted.
func (e *Engine) IsXLA() bool { return e.Name != "go" }

// Cached compiles one program a key, and keeps it for the life of the process.
func (e *Engine) Cached(key any, compile func() *Program) *Program {
	once, _ := e.cache.LoadOrStore(key, sync.OnceValue(compile))
	return once.(func() *Program)()
}

// Guard, deferred, turns a panic into an error.
func Guard(err *error) {
	switch cause := recover().(type) {
	case nil:
	case error:
		*err = cause
	default:
		*err = fmt.Errorf("%v", cause)
	}
}

// Parallel runs work(0) to work(n-1) at once, and repeats the first panic in the caller.
func Parallel(n int, work func(i int)) {
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			defer Guard(&errs[i])
			work(i)
		})
	}
	group.Wait()
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		panic(errs[i])
	}
}
