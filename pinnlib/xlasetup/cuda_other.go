//go:build !(linux && amd64)

package xlasetup

import "errors"

// installCUDA is not reached: GoMLX's installer has CUDA only for Linux on x86-64, and choose says so.
func installCUDA(cudaRelease, string) error { return errors.ErrUnsupported }
