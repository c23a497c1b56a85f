"""Runs a real coding agent against a stand-in for its model, and records what the agent sends.

Started as a script inside a new network namespace, with a JSON file as its argument: the agent's
`command` and `environment`, and the `steps` that the model takes. A step is a tool call, as
`[name, arguments]`, or the final text. The requests go to `requests.json` beside that file.
"""

import json
import re
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8080  # the namespace is ours alone
FIRST_TOKENS = 50_000  # what the first request is said to have cost


def openai_events(step, number):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif step[0] == "tool_search":
        item = {"type": "tool_search_call", "execution": "client", "arguments": step[1]}
    elif isinstance(step[1], str):
        item = {"type": "custom_tool_call", "name": step[0], "input": step[1]}
    else:
        namespace, _, name = step[0].rpartition(".")
        item = {"type": "function_call", "name": name, "arguments": json.dumps(step[1])}
        item |= {"namespace": namespace} if namespace else {}
    tokens = FIRST_TOKENS if number == 1 else 1
    usage = {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": item | {"call_id": f"c{number}"}},
        {"type": "response.completed", "response": {"id": f"r{number}", "usage": usage}},
    ]


def gemini_events(step, number):
    is_text = isinstance(step, str)
    part = {"text": step} if is_text else {"functionCall": {"name": step[0], "args": step[1]}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


def anthropic_events(step, number):
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "role": "assistant", "content": [], "usage": usage}
    end = {"stop_reason": "end_turn" if isinstance(step, str) else "tool_use"}
    return [
        {"type": "message_start", "message": message | {"type": "message", "model": "standin"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": end, "usage": usage},
        {"type": "message_stop"},
    ]


EVENTS = {
    "responses": openai_events,
    "streamGenerateContent": gemini_events,
    "messages": anthropic_events,
}


def main(file):
    job, requests = json.loads(file.read_text()), []
    steps = job["steps"]

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not (events := EVENTS.get(re.split("[/:]", self.path.partition("?")[0])[-1])):
                return self.send_error(404)
            # Codex does not wait for a server to start, so the model looks until it finds tools.
            if body.get("input", [{}])[-1].get("tools") == []:
                time.sleep(1)
            elif requests and len(steps) > 1:
                del steps[0]
            requests.append(body)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events(steps[0], len(requests)):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            return None

    assert [name for _, name in socket.if_nameindex()] == ["lo"], "there is a way out"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        return subprocess.run(job["command"], env=job["environment"], timeout=150).returncode
    finally:
        file.with_name("requests.json").write_text(json.dumps(requests))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
