package xlasetup

import "github.com/gomlx/go-xla/installer"

func installCUDA(release cudaRelease, dir string) error {
	const useCache = true
	return installer.CudaInstall(release.name, "latest", dir, useCache, installer.Quiet)
}
