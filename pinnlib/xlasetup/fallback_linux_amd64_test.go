package xlasetup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPluginThatFailsIsPassedOver(t *testing.T) {
	for cause, plugin := range map[string]string{"the driver is too old": stubPlugin(t), "file too short": "damaged"} {
		m := newMachine(t, "550.54.15, 8.6")
		m.run("open", "", "ok: go, fallback true")
		m.run("open", "xla:cpu", "failed:", "no XLA plugin is installed")

		m.put(cudaFile, plugin)
		m.run("open", "", `Using backend go, since the XLA plugin "cuda"`, cause, "ok: go, fallback false")
		m.run("open", "xla", "failed:", cause)
		m.run("open", "xla:cuda", "failed:", cause)

		cpu, ok := Installed()
		if !ok || testing.Short() {
			continue
		}
		check(t, os.Symlink(cpu, filepath.Join(m.dir, cpuFile)))
		out := m.run("open", "", "Using backend xla:cpu, since", cause, "ok: xla:cpu")
		if strings.Count(out, cause) != 1 {
			t.Errorf("the cause should be given once:\n%s", out)
		}
		if out := m.run("open", "xla:cpu", "ok: xla:cpu"); strings.Contains(out, cause) {
			t.Errorf("another plugin was touched:\n%s", out)
		}
	}
}
