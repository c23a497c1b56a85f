"""Headless Chromium over its debugging pipe: enough to click, type, read and take a picture."""

import base64
import json
import os
import subprocess
from contextlib import contextmanager


class Browser:
    def __init__(self, process):
        self.process, self.count, self.buffer, self.session = process, 0, b"", {}
        self.events = []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def send(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self._receive()).get("id") != self.count:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def _receive(self):
        while b"\0" not in self.buffer:
            chunk = os.read(self.process.stdout.fileno(), 2**20)
            assert chunk, "Chromium ended"
            self.buffer += chunk
        message, _, self.buffer = self.buffer.partition(b"\0")
        self.events.append(event := json.loads(message))
        return event

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    @property
    def faults(self):
        return self.seen("Runtime.exceptionThrown") + self.seen("Log.entryAdded")

    def open(self, path, address="", width=1400, height=900, scale=1):
        size = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)
        self.events.clear()
        # Another query makes it a load, also where only the fragment would differ.
        self.send("Page.navigate", url=f"{path.as_uri()}?{self.count}{address}")
        while not self.seen("Page.loadEventFired"):
            self._receive()

    def value(self, expression):
        reply = self.send(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        return self.value(f"{_all(selector)}.map((node) => node.textContent)")

    def click(self, selector, text=""):
        node = f"{_all(selector)}.find((node) => node.textContent.includes({json.dumps(text)}))"
        self.value(f"{node}.scrollIntoView({{block: 'nearest'}})")
        box = self.value(f"{node}.getBoundingClientRect().toJSON()")
        at = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for type, buttons in (("mousePressed", 1), ("mouseReleased", 0)):
            press = {"button": "left", "buttons": buttons, "clickCount": 1}
            self.send("Input.dispatchMouseEvent", type=type, **press, **at)

    def search(self, text):
        self.click("#search")
        self.value("document.activeElement.select()")
        self.send("Input.insertText", text=text)

    def choose(self, selector, value):
        node = f"{_all(selector)}[0]"
        self.value(f"{node}.value = {json.dumps(value)}; {node}.dispatchEvent(new Event('change'))")

    def press(self, key):
        code = {"Tab": 9, "Enter": 13, "Escape": 27, "/": 191}[key]
        text = {"text": "\r"} if key == "Enter" else {}
        for type in ("keyDown", "keyUp"):
            self.send(
                "Input.dispatchKeyEvent", type=type, key=key, windowsVirtualKeyCode=code, **text
            )

    def travel(self, steps):
        """Back or Forward, within the page."""
        self.value(f"new Promise((done) => {{ onpopstate = () => done(); history.go({steps}) }})")

    def box(self, selector):
        return self.value(f"{_all(selector)}[0].getBoundingClientRect().toJSON()")

    def picture(self, path):
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))


def _all(selector):
    return f"[...document.querySelectorAll({json.dumps(selector)})]"


@contextmanager
def running(program, profile):
    flags = [
        *("--headless", "--remote-debugging-pipe", f"--user-data-dir={profile}", "--disable-gpu"),
        *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
        # Its sandbox does not start as root or in most containers; it only opens our own pages.
        *("--no-sandbox", "--disable-dev-shm-usage", "--no-first-run"),
    ]
    # Chromium wants the pipe on descriptors 3 and 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()
