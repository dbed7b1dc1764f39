package xlasetup

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/gomlx/go-xla/pjrt"
)

func (m mockMachine) serve(pattern, body string) {
	m.internet.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, body) })
}

// serveCPU offers GoMLX's release of the CPU plugin, and answers the requests for its archive in turn.
func (m mockMachine) serveCPU(answers ...http.HandlerFunc) {
	m.serve("/repos/", `{"assets": [{"browser_download_url": "http://local/pjrt_cpu_linux_amd64.tar.gz"}]}`)
	var count atomic.Int32
	m.internet.HandleFunc("/pjrt_cpu_linux_amd64.tar.gz", func(w http.ResponseWriter, r *http.Request) {
		answers[count.Add(1)-1](w, r)
	})
}

func cpuArchive(t *testing.T, plugin string) http.HandlerFunc {
	files := fstest.MapFS{"pjrt_c_api_cpu_" + pjrt.DefaultCPUVersion + "_plugin.so": {Data: []byte(plugin), Mode: 0o755}}
	return func(w http.ResponseWriter, _ *http.Request) {
		packed := gzip.NewWriter(w)
		archive := tar.NewWriter(packed)
		if err := errors.Join(archive.AddFS(files), archive.Close(), packed.Close()); err != nil {
			t.Error(err)
		}
	}
}

// serveCUDA offers one release's packages, as the Python Package Index lists them.
func (m mockMachine) serveCUDA(release cudaRelease, plugin string) {
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	files := fstest.MapFS{"xla_cuda_plugin.so": {Data: []byte(plugin), Mode: 0o755}}
	check(m.t, errors.Join(archive.AddFS(files), archive.Close()))
	m.serve("/plugin.whl", wheel.String())
	m.serve("/pypi/jax-"+release.name+"-plugin/json", "{}")
	m.serve("/pypi/jax-"+release.name+"-pjrt/json", fmt.Sprintf(`{
		"info": {"version": "1", "author_email": "jax-dev@google.com"},
		"releases": {"1": [{"filename": "p-manylinux_x86_64.whl", "packagetype": "bdist_wheel",
			"url": "http://local/plugin.whl", "digests": {"sha256": "%x"}}]}}`, sha256.Sum256(wheel.Bytes())))
}

func TestFailedDownloadHarmsNothingAndIsNotKept(t *testing.T) {
	m, old := newMachine(t, ""), stubPlugin(t)
	downloaded := old + "newer"
	m.put(cpuFile, old)
	cutShort := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		io.WriteString(w, "\x1f\x8b")
	}
	m.serveCPU(http.NotFound, cutShort, cpuArchive(t, "damaged"), cpuArchive(t, downloaded))
	for _, cause := range []string{"the download failed", "the download failed", "does not load"} {
		m.run("install", "download", "failed:", cause)
		m.wantFile(cpuFile, old)
	}
	for range 2 { // The second time, nothing is fetched.
		m.run("install", "download", "ok: "+filepath.Join(m.dir, cpuFile))
		m.wantFile(cpuFile, downloaded)
	}
}

func TestCUDAFollowsTheDriverAndKeepsTheCPUPlugin(t *testing.T) {
	m, stub := newMachine(t, "550.54.15, 8.6"), stubPlugin(t)
	m.put(cpuFile, stub)
	m.put(cudaFile, stub+"13")
	m.put("nvidia/cu13/lib/libcublas.so.13", "")
	m.serveCUDA(cuda12, stub+"12")
	m.run("install", "cuda", "ok: "+filepath.Join(m.dir, cudaFile))
	m.wantFile(cudaFile, stub+"12")
	m.wantFile(cpuFile, stub)

	m.put(cudaFile, stub+"mine")
	m.run("install", "cuda", "ok:")
	m.wantFile(cudaFile, stub+"mine")
}

func TestCUDAOnABareMachineBringsACPUPlugin(t *testing.T) {
	m, stub := newMachine(t, "580.65.06, 9.0"), stubPlugin(t)
	m.serveCPU(cpuArchive(t, stub))
	m.serveCUDA(cuda13, stub+"13")
	m.run("install", "cuda", "ok:")
	m.wantFile(cudaFile, stub+"13")
	m.wantFile(cpuFile, stub)
}

func TestTooOldADriverInstallsNothing(t *testing.T) {
	m := newMachine(t, "515.43.04, 8.0")
	m.run("install", "cuda", "failed:", "driver 525", "515")
	if _, err := os.Stat(filepath.Join(m.dir, "nvidia")); err == nil {
		t.Error("it began to install")
	}
}

func TestCUDAFor(t *testing.T) {
	for gpus, want := range map[string]cudaRelease{
		"580.65.06, 9.0\n580.65.06, 9.0\n": cuda13,
		"590.44, 12.0\n":                   cuda13,
		"580.65.06, 7.0\n":                 cuda12, // CUDA 13 dropped the V100.
		"575.57.08, 8.9\n":                 cuda12,
		"525.60.13, 3.7\n":                 {},
		"550.54.15, [N/A]\n":               {},
		"":                                 {},
	} {
		if got, err := cudaFor(gpus); got != want || (err != nil) != (want == cudaRelease{}) {
			t.Errorf("cudaFor(%q) = %v, %v; want %v", gpus, got, err, want)
		}
	}
}
