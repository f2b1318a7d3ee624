"""Drive Firefox over WebDriver BiDi. Playwright supports only its own patched build of Firefox."""

import base64
import json
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

TIMEOUT_SECONDS = 60
# Without DNS and a proxy, no background service can open a connection.
OFFLINE_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
}


class FirefoxPage:
    """The first tab of a BiDi session on the WebSocket `connection`."""

    def __init__(self, connection):
        self._connection = connection
        self._command_id = 0
        self._send_command("session.new", capabilities={})
        self._context = self._send_command("browsingContext.getTree")["contexts"][0]["context"]

    def open_file(self, file, width, height, scale_factor):
        """Load `file` in a viewport of `width` by `height` CSS pixels, with `scale_factor` device pixels for each."""
        self._send_command("browsingContext.navigate", context=self._context, url=file.as_uri(), wait="complete")
        self._send_command(
            "browsingContext.setViewport",
            context=self._context,
            viewport={"width": width, "height": height},
            devicePixelRatio=scale_factor,
        )

    def evaluate(self, expression):
        """Return the awaited value of the JavaScript `expression`, which must be serializable as JSON."""
        response = self._send_command(
            "script.evaluate",
            expression=f"(async () => JSON.stringify(await ({expression})))()",
            target={"context": self._context},
            awaitPromise=True,
        )
        assert response["type"] == "success", response
        return json.loads(response["result"]["value"])

    def capture_screenshot(self):
        """Return the whole document as a PNG."""
        response = self._send_command("browsingContext.captureScreenshot", context=self._context, origin="document")
        return base64.b64decode(response["data"])

    def _send_command(self, method, **parameters):
        self._command_id += 1
        self._connection.send(json.dumps({"id": self._command_id, "method": method, "params": parameters}))
        response = json.loads(self._connection.recv(TIMEOUT_SECONDS))
        assert response["type"] == "success", response
        return response["result"]


@contextmanager
def launch_firefox(executable, profile_directory):
    """Start a headless, offline Firefox with the empty `profile_directory`, and yield its `FirefoxPage`."""
    preferences = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in OFFLINE_PREFERENCES.items())
    (profile_directory / "user.js").write_text("".join(preferences), encoding="utf-8")
    command = [executable, "--headless", "--no-remote", "--profile", profile_directory, "--remote-debugging-port=0"]
    with subprocess.Popen([*command, "about:blank"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = _wait_for_port(process, profile_directory / "WebDriverBiDiServer.json")
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None, ping_interval=None) as connection:
                yield FirefoxPage(connection)
        finally:
            process.terminate()


def _wait_for_port(process, server_file):
    """Return the port that the Firefox `process` writes to `server_file` once it accepts connections."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return json.loads(server_file.read_text(encoding="utf-8"))["ws_port"]
        except FileNotFoundError, json.JSONDecodeError:
            time.sleep(0.05)
    raise RuntimeError(f"Firefox did not write {server_file} within {TIMEOUT_SECONDS} s (exit code {process.poll()})")
