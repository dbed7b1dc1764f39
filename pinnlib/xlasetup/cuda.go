package xlasetup

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// cudaRelease is a build of the plugin, with the oldest driver and compute capability that it runs on.
type cudaRelease struct {
	name       string
	driver     int
	capability float64
}

var cuda13, cuda12 = cudaRelease{"cuda13", 580, 7.5}, cudaRelease{"cuda12", 525, 5.2}

// cudaForThisMachine asks the driver which release to take.
func cudaForThisMachine() (cudaRelease, error) {
	gpus, err := exec.Command("nvidia-smi", "--query-gpu=driver_version,compute_cap", "--format=csv,noheader").Output()
	if err != nil {
		return cudaRelease{}, fmt.Errorf("cannot read the driver's version, which must be %d or later: nvidia-smi: %w: %s",
			cuda12.driver, err, strings.TrimSpace(string(gpus)))
	}
	return cudaFor(string(gpus))
}

// cudaFor returns the newest release that suits the first GPU, given lines such as "550.54.15, 8.6".
func cudaFor(gpus string) (cudaRelease, error) {
	var driver int
	var rest string
	var capability float64
	if _, err := fmt.Sscanf(gpus, "%d.%s %g", &driver, &rest, &capability); err != nil {
		return cudaRelease{}, fmt.Errorf("cannot read a driver's version and a compute capability in %q from nvidia-smi", gpus)
	}
	for _, release := range []cudaRelease{cuda13, cuda12} {
		if driver >= release.driver && capability >= release.capability {
			return release, nil
		}
	}
	return cudaRelease{}, fmt.Errorf("XLA needs NVIDIA's driver %d and compute capability %g or later, and here they are %d and %g",
		cuda12.driver, cuda12.capability, driver, capability)
}

// cudaTooNew reports whether CUDA 13 is installed where only CUDA 12 can run.
func cudaTooNew() bool {
	dir, _ := pluginDir()
	if _, err := os.Stat(filepath.Join(dir, "nvidia", "cu13")); err != nil {
		return false
	}
	release, _ := cudaForThisMachine()
	return release == cuda12
}

// downloadCUDA touches only dir/nvidia, unless there is no CPU plugin to fall back on.
func downloadCUDA(ctx context.Context, dir string, log io.Writer) error {
	release, err := cudaForThisMachine()
	if err != nil {
		return err
	}
	if _, ok := Installed(); !ok {
		if err := downloadCPU(ctx, dir, log); err != nil {
			return err
		}
	}
	fmt.Fprintf(log, "Downloading the XLA plugin and NVIDIA's libraries for %s to %s.\n", release.name, dir)
	return unlessCancelled(ctx, func() error { return installCUDA(release, dir) })
}
