"""Uses the notebook kernel and the server as JupyterLab does, from a folder outside the checkout. `make test` runs this."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_client.manager import start_new_kernel

CHECKOUT = Path(__file__).resolve().parent.parent
PATIENCE = 300  # Seconds. The first cell may have to compile the whole library.

# With no imports and no set-up cell. Its solution is u = x^2 + 2*RATE*t.
DECLARATION = """var heat = pinnlib.Problem{
	Domain: []pinnlib.Axis{{Name: "x", Min: 0, Max: 1}, {Name: "t", Min: 0, Max: 1}},
	Equations: map[string]string{
		"pde":   "u_t = RATE*u_xx",
		"start": "u = x^2 at t = 0",
		"left":  "u_x = 0 at x = 0",
		"right": "u_x = 2 at x = 1",
	},
}
"""
SOLVE = """%%
fmt.Printf("u = %.4f", nb.At(nb.Solve(heat).Model, "u", 0.5, 1))
"""
TRAIN_FOREVER = """%%
slow := heat
slow.Network = pinnlib.Network{Depth: 1, Width: 4}
slow.Training = pinnlib.Training{Method: pinnlib.Adam, Steps: 2e9}
nb.Solve(slow)
"""


def declare(rate: str) -> str:
    return DECLARATION.replace("RATE", rate)


@dataclass
class Cell:
    status: str = ""
    text: str = ""  # Streams and errors, as the page shows them.
    displays: int = 0  # Progress bars and figures.


class KernelTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="my work ")))

    def start(self, folder: Path, gopls: bool = False) -> None:
        path = os.environ["PATH"] + (f":{CHECKOUT}/.tools/gopls" if gopls else "")
        offline = os.environ | {"PATH": path, "GOPROXY": "off"}
        self.kernel, self.client = start_new_kernel(PATIENCE, "gonb", cwd=str(folder), env=offline)
        self.addCleanup(self.kernel.shutdown_kernel)
        self.addCleanup(self.client.stop_channels)

    def run_all(self, *sources: str, stop_at: str = "") -> list[Cell]:
        """Queues all the cells at once. Presses Stop at the first message of the type stop_at."""
        cells = {self.client.execute(source): Cell() for source in sources}
        busy = set(cells)
        while busy:
            message = self.client.get_iopub_msg(timeout=PATIENCE)
            request, kind, content = message["parent_header"].get("msg_id"), message["msg_type"], message["content"]
            if request not in cells:
                continue
            cells[request].text += content.get("text", "") + "\n".join(content.get("traceback", []))
            cells[request].displays += "data" in content
            if content.get("execution_state") == "idle":
                busy.remove(request)
            if kind == stop_at:
                self.kernel.interrupt_kernel()
                stop_at = ""
        while not all(cell.status for cell in cells.values()):
            reply = self.client.get_shell_msg(timeout=PATIENCE)
            cells.get(reply["parent_header"]["msg_id"], Cell()).status = reply["content"]["status"]
        return list(cells.values())

    def solve(self, rate: str) -> Cell:
        cells = self.run_all(declare(rate), SOLVE)
        self.assertEqual([cell.status for cell in cells], ["ok", "ok"], cells)
        return cells[1]

    def test_an_edit_gives_the_new_answer_and_keeps_the_old_run(self) -> None:
        self.start(self.folder)
        first, edited, again = self.solve("1"), self.solve("3"), self.solve("1")
        self.assertIn("u = 2.2500", first.text)
        self.assertIn("u = 6.2500", edited.text)
        self.assertIn("u = 2.2500", again.text)
        self.assertEqual([cell.displays > 0 for cell in (first, edited, again)], [True, True, False], "which trained")
        self.assertEqual(len(list(self.folder.glob("runs/*/model.pinn"))), 2)
        self.assertNotIn("Warning", again.text)
        self.assertIn("outside the domain", self.run_all(SOLVE.replace("0.5", "5"))[0].text)

    def test_a_failure_ends_run_all(self) -> None:
        self.start(self.folder)
        self.solve("1")
        broken, behind = self.run_all(declare('3"'), SOLVE)
        self.assertEqual(broken.status, "error")
        self.assertEqual(behind, Cell("aborted"))

        _, refused, behind = self.run_all(declare("speed"), SOLVE, SOLVE)
        self.assertIn('unknown name "speed"', refused.text)
        self.assertEqual(refused.text.count("exit status"), 1, refused)
        self.assertEqual(behind, Cell("aborted"))
        self.assertIn("u = 2.2500", self.solve("1").text)

    def test_stop_ends_run_all_and_is_no_error(self) -> None:
        self.start(self.folder)
        self.run_all(declare("1"))
        stopped, behind = self.run_all(TRAIN_FOREVER, TRAIN_FOREVER, stop_at="display_data")
        self.assertIn("Interrupted.", stopped.text)
        self.assertNotRegex(stopped.text, "Error|exit status")
        self.assertEqual(behind, Cell("aborted"))
        self.assertEqual(len(list(self.folder.glob("runs/*/model.pinn"))), 1)

        compiling, behind = self.run_all(TRAIN_FOREVER, TRAIN_FOREVER, stop_at="execute_input")
        self.assertEqual((compiling.status, behind), ("error", Cell("aborted")))

    def test_completion_and_help(self) -> None:
        self.start(self.folder, gopls=True)
        source = "%%\npinnlib.Lins"
        deadline = time.monotonic() + PATIENCE
        matches: list[str] = []
        while not matches and time.monotonic() < deadline:  # gopls first has to read the library.
            matches = self.client.complete(source, reply=True, timeout=PATIENCE)["content"]["matches"]
        self.assertIn("Linspace", matches)
        after_dot = self.client.complete("%%\nr := nb.Solve(pinnlib.Problem{})\nr.", reply=True, timeout=PATIENCE)
        self.assertIn("Converged", after_dot["content"]["matches"])
        found = self.client.inspect(source + "pace(0, 1, 2)", len(source), reply=True, timeout=PATIENCE)
        self.assertIn("func pinnlib.Linspace(", found["content"]["data"]["text/markdown"])

    def test_the_set_up_cell_of_older_notebooks_still_works(self) -> None:
        self.start(CHECKOUT / "notebooks")
        set_up = """!*rm -f go.work && go work init && go work use . "$(cd "$GONB_DIR" && go list -m -f '{{.Dir}}')" """
        cells = self.run_all(set_up + "\n%noautoget", "%%\nfmt.Print(pinnlib.Linspace(0, 1, 3))")
        self.assertEqual(cells, [Cell("ok"), Cell("ok", "[0 0.5 1]")])


class LabTest(unittest.TestCase):
    def test_a_new_folder_gets_a_starter_and_only_the_go_kernel(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "my work"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [f"{CHECKOUT}/scripts/lab", str(folder), "--no-browser", f"--port={port}", "--port-retries=0"]
        with subprocess.Popen(command, env=os.environ | {"JUPYTER_TOKEN": "test"}, stderr=subprocess.PIPE) as server:
            try:
                assert server.stderr
                self.assertTrue(any(b"is running at" in line for line in server.stderr))
                kernels = self.get(port, "api/kernelspecs")
                completer = self.get(port, "lab/api/settings/@jupyterlab/completer-extension:manager")
                files = {entry["name"] for entry in self.get(port, "api/contents")["content"]}
            finally:
                server.send_signal(signal.SIGTERM)
                server.communicate()
        self.assertEqual((kernels["default"], list(kernels["kernelspecs"])), ("gonb", ["gonb"]))
        self.assertEqual(files, {"starter.ipynb", "examples"})
        self.assertGreater(completer["schema"]["properties"]["providerTimeout"]["default"], 1000)

        (folder / "starter.ipynb").write_text("edited")
        subprocess.run([*command, "--version"], check=True, capture_output=True)
        self.assertEqual((folder / "starter.ipynb").read_text(), "edited")

    def get(self, port: int, what: str) -> Any:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{port}/{what}?token=test", timeout=PATIENCE) as response:
            return json.load(response)


if __name__ == "__main__":
    unittest.main()
