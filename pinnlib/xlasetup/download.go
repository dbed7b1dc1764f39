package xlasetup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gomlx/go-xla/installer"
	"github.com/gomlx/go-xla/pjrt"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
)

// downloadCPU fetches GoMLX's CPU plugin beside dir's files, and moves it in only once it has loaded.
func downloadCPU(ctx context.Context, dir string, log io.Writer) error {
	fmt.Fprintf(log, "Downloading an XLA plugin to %s.\n", dir)
	staging, err := os.MkdirTemp(dir, ".download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := forgetCachedCPU(); err != nil {
		return err
	}
	err = unlessCancelled(ctx, func() error {
		const useCache = true // Without it, the installer takes the ZIP for Windows to be a tar file.
		platform := runtime.GOOS + "_" + runtime.GOARCH
		return installer.CPUInstall(platform, pjrt.DefaultCPUVersion, staging, useCache, installer.Quiet)
	})
	if err != nil {
		return fmt.Errorf("the download failed, and the next try starts afresh: %w", err)
	}
	plugins, _ := fs.Glob(os.DirFS(staging), "pjrt_c_api_cpu_plugin.*")
	if len(plugins) == 0 {
		return errors.New("the download holds no plugin")
	}
	if _, err := engine.LoadPlugin(filepath.Join(staging, plugins[0])); err != nil {
		return fmt.Errorf("the downloaded plugin does not load, so nothing was replaced: %w", err)
	}
	return moveIn(staging, dir, plugins[0])
}

// forgetCachedCPU removes the archive from the installer's cache, which keeps a server's error page as readily.
// Its CUDA files need no such care, since they are cached only if their checksums match.
func forgetCachedCPU() error {
	cache, _, err := installer.GetCachePath("")
	if err != nil {
		return err
	}
	archives, err := fs.Glob(os.DirFS(cache), pjrt.DefaultCPUVersion+"_pjrt_cpu_*")
	for _, name := range archives {
		err = errors.Join(err, os.Remove(filepath.Join(cache, name)))
	}
	return err
}

// moveIn moves all files from staging to dir, and last the link by which GoMLX finds the plugin.
func moveIn(staging, dir, link string) error {
	move := func(name string) error { return os.Rename(filepath.Join(staging, name), filepath.Join(dir, name)) }
	files, err := os.ReadDir(staging)
	for _, file := range files {
		if err == nil && file.Name() != link {
			err = move(file.Name())
		}
	}
	if err != nil {
		return err
	}
	return move(link)
}

// unlessCancelled runs GoMLX's installer. That takes no context, so on cancellation it is left to end by itself.
func unlessCancelled(ctx context.Context, install func() error) error {
	done := make(chan error, 1)
	go func() { done <- install() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
