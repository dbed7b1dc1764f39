// Package xlasetup installs an XLA plugin where GoMLX finds it with no environment variable:
// in ~/.local/lib/go-xla on Linux. It is what "pinn setup" runs, and the only part of pinnlib
// that uses the network.
package xlasetup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/gomlx/go-xla/installer"
	"github.com/gomlx/go-xla/pjrt"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
)

// Source says where a plugin comes from.
type Source string

const (
	// Auto keeps any CPU plugin that works. With none, it means Conda on Linux x86-64 with
	// micromamba, mamba or conda on PATH, and Download elsewhere.
	Auto Source = "auto"
	// Conda builds a CPU plugin from conda-forge's packages, with g++.
	Conda Source = "conda"
	// Download fetches GoMLX's own CPU plugin.
	Download Source = "download"
	// CUDA fetches the plugin for NVIDIA GPUs and its libraries, for CUDA 12 or 13 as the driver and the GPU allow.
	// A CPU plugin that works is kept, and else GoMLX's is fetched too.
	CUDA Source = "cuda"
)

// ErrUnknownSource is wrapped by Install's error when the source is none of the constants.
var ErrUnknownSource = errors.New("unknown plugin source")

// Installed returns the path of the CPU plugin that GoMLX finds, and whether there is one that loads.
func Installed() (path string, ok bool) { return find("cpu") }

// Install puts a plugin from source in place and returns its path, reporting progress to log,
// which may be nil. If a working plugin from that source is there already, it returns at once.
// Processes that install at the same time take turns.
func Install(ctx context.Context, source Source, log io.Writer) (path string, err error) {
	if path, ok := installedFrom(source); ok {
		return path, nil
	}
	chosen, err := choose(source, thisMachine())
	if err != nil {
		return "", err
	}
	dir, err := pluginDir()
	if err != nil {
		return "", fmt.Errorf("finding a folder for the XLA plugin: %w", err)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", fmt.Errorf("making a folder for the XLA plugin: %w", err)
	}
	lock := flock.New(filepath.Join(dir, ".setup.lock"))
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", fmt.Errorf("waiting for another installation in %s: %w", dir, err)
	}
	defer lock.Close()
	if path, ok := installedFrom(source); ok {
		return path, nil // The process that held the lock installed it.
	}

	if log == nil {
		log = io.Discard
	}
	switch chosen {
	case Conda:
		fmt.Fprintf(log, "Building an XLA plugin from conda-forge in %s; this takes a few minutes.\n", dir)
		err = build(ctx, condaTool(), dir, log)
	case Download:
		err = downloadCPU(ctx, dir, log)
	case CUDA:
		err = downloadCUDA(ctx, dir, log)
	}
	if err != nil {
		return "", fmt.Errorf("installing an XLA plugin from source %q: %w", chosen, err)
	}
	if path, err = engine.LoadPlugin(chosen.device()); err != nil {
		return "", fmt.Errorf("the XLA plugin is in %s, but GoMLX does not load it (is %s set?): %w",
			dir, pjrt.PJRTPluginPathsEnv, err)
	}
	return path, nil
}

func pluginDir() (string, error) {
	lib, err := installer.DefaultHomeLibPath()
	return filepath.Join(lib, "go-xla"), err
}

// device is GoMLX's name for the plugin that s provides.
func (s Source) device() string {
	if s == CUDA {
		return "cuda"
	}
	return "cpu"
}

// find returns the plugin for device that GoMLX would load.
func find(device string) (path string, ok bool) {
	path, err := engine.LoadPlugin(device)
	return path, err == nil
}

// installedFrom returns a working plugin that satisfies a request for source.
func installedFrom(source Source) (path string, ok bool) {
	if source == CUDA && cudaTooNew() {
		return "", false // It is not loaded, since a process could not then load its replacement.
	}
	path, ok = find(source.device())
	return path, ok && (source == Auto || source == CUDA || source == origin(path))
}

// origin tells the CPU plugins apart: GoMLX's installer leaves a link to a file named by version.
func origin(path string) Source {
	if _, err := os.Readlink(path); err == nil {
		return Download
	}
	return Conda
}
