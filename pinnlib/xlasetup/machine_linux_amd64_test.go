package xlasetup

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
)

// GoMLX reads its search path once and keeps what it has loaded, so each step on a mock machine is a process:
// the test binary, with the arguments "install SOURCE" or "open BACKEND".
func TestMain(m *testing.M) {
	server := os.Getenv("XLASETUP_TEST_SERVER")
	if server == "" {
		os.Exit(m.Run())
	}
	http.DefaultClient.Transport = onlyTo(server)
	var outcome string
	var err error
	if os.Args[1] == "install" {
		outcome, err = Install(context.Background(), Source(os.Args[2]), nil)
	} else if e, failure := engine.Open(os.Args[2]); failure == nil {
		outcome = fmt.Sprintf("%s, fallback %t", e.Name, e.Fallback)
	} else {
		err = failure
	}
	if err != nil {
		fmt.Println("failed:", err)
	} else {
		fmt.Println("ok:", outcome)
	}
}

// onlyTo sends every request to one local server, since the installer's hosts are fixed.
type onlyTo string

func (address onlyTo) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host = "http", string(address)
	return new(http.Transport).RoundTrip(r)
}

// mockMachine is a home folder, an NVIDIA driver, and a server that stands for the internet.
type mockMachine struct {
	t         *testing.T
	home, dir string
	internet  *http.ServeMux
	server    string
}

const cpuFile, cudaFile = "pjrt_c_api_cpu_plugin.so", "nvidia/pjrt_c_api_cuda_plugin.so"

func newMachine(t *testing.T, gpu string) mockMachine {
	m := mockMachine{t: t, home: t.TempDir(), internet: http.NewServeMux()}
	m.dir = filepath.Join(m.home, ".local/lib/go-xla")
	server := httptest.NewServer(m.internet)
	t.Cleanup(server.Close)
	m.server = server.Listener.Addr().String()
	write(t, filepath.Join(m.home, "nvidia-smi"), fmt.Sprintf("#!/bin/sh\n[ $# = 0 ] && echo NVIDIA-SMI || echo %s", gpu))
	return m
}

func (m mockMachine) put(name, content string) {
	path := filepath.Join(m.dir, name)
	check(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	write(m.t, path, content)
}

func (m mockMachine) wantFile(name, content string) {
	m.t.Helper()
	if got, err := os.ReadFile(filepath.Join(m.dir, name)); string(got) != content {
		m.t.Errorf("%s has %d bytes, and not the %d expected: %v", name, len(got), len(content), err)
	}
}

// run takes a step, whose output must hold the phrases, and returns the output.
func (m mockMachine) run(verb, argument string, phrases ...string) string {
	m.t.Helper()
	cmd := exec.Command(os.Args[0], verb, argument)
	cmd.Env = []string{
		"HOME=" + m.home, "PATH=" + m.home, "XLASETUP_TEST_SERVER=" + m.server,
		"PJRT_PLUGIN_LIBRARY_PATH=" + m.dir + ":" + m.dir + "/nvidia",
	}
	out, err := cmd.CombinedOutput()
	for _, phrase := range phrases {
		if err != nil || !strings.Contains(string(out), phrase) {
			m.t.Errorf("%s %q ended with %v, and should say %q:\n%s", verb, argument, err, phrase, out)
		}
	}
	return string(out)
}

// stubPlugin returns the bytes of testdata/plugin.c, compiled.
func stubPlugin(t *testing.T) string {
	headers, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/gomlx/go-xla/pjrt").Output()
	check(t, err)
	path := filepath.Join(t.TempDir(), "plugin.so")
	compile := exec.Command("cc", "-shared", "-fPIC", "-I", strings.TrimSpace(string(headers)), "-o", path, "testdata/plugin.c")
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
