"""A minimal client of Marionette, Firefox's built-in WebDriver protocol.

Playwright drives only its own build of Firefox, and Debian has no geckodriver. A Marionette message
is its length in bytes, a colon, and JSON.
"""

import json
import socket
import subprocess
from contextlib import contextmanager

from tests.support.servers import TIMEOUT_SECONDS, wait_until

_PREFERENCES = {
    "marionette.port": 0,  # Firefox chooses a port and writes it to the profile.
    "network.dns.disabled": True,  # Keeps its background services offline.
}


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._read_message()  # The server's greeting.
        self._send_command("WebDriver:NewSession")

    def _read_message(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def _send_command(self, name, **parameters):
        message = json.dumps([0, 0, name, parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read_message()
        assert error is None, error
        return (result or {}).get("value")

    def open_url(self, url):
        self._send_command("WebDriver:Navigate", url=url)

    def evaluate_script(self, expression):
        return self._send_command("WebDriver:ExecuteScript", script=f"return {expression}", args=[])

    def wait_for_text(self, selector, text):
        query = f"document.querySelector({json.dumps(selector)})?.textContent ?? ''"
        wait_until(lambda: text in (self.evaluate_script(query) or ""))

    def _find_element(self, selector):
        reference = self._send_command(
            "WebDriver:FindElement", using="css selector", value=selector
        )
        return next(iter(reference.values()))

    def click_element(self, selector):
        self._send_command("WebDriver:ElementClick", id=self._find_element(selector))

    def type_text(self, selector, text):
        """For a file input, `text` is the path of the file to choose."""
        element_id = self._find_element(selector)
        self._send_command("WebDriver:ElementSendKeys", id=element_id, text=str(text))


@contextmanager
def run_firefox(executable, profile_directory):
    """Yield a headless Firefox with a new profile in `profile_directory`."""
    profile_directory.mkdir()
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items()]
    (profile_directory / "user.js").write_text("\n".join(lines))
    port_file = profile_directory / "MarionetteActivePort"
    options = ["--headless", "--marionette", "--no-remote", "--profile", profile_directory]
    with subprocess.Popen([executable, *options], stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: port_file.exists() and port_file.read_text())
            server_address = "127.0.0.1", int(port_file.read_text())
            with (
                socket.create_connection(server_address, TIMEOUT_SECONDS) as connection,
                connection.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()
