"""A local server that speaks OpenAI's and Anthropic's protocols, and answers from a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG, HANG_UP = object(), object()


def completion(message, tokens=100):
    reason = "tool_calls" if "tool_calls" in message else "stop"
    choice = {"index": 0, "finish_reason": reason, "message": {"role": "assistant", **message}}
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    body = {"id": "c", "object": "chat.completion", "created": 1, "model": "local"}
    return 200, body | {"choices": [choice], "usage": usage}


def says(text):
    return completion({"content": text})


def drafts(*items, **fields):
    lines = [{"model": item} if isinstance(item, str) else item for item in items]
    return says(json.dumps({"items": lines, **fields}, default=str))


def calls(tool, tokens=100, **arguments):
    function = {"name": tool, "arguments": json.dumps(arguments, default=str)}
    call = {"id": "call", "type": "function", "function": function}
    return completion({"content": None, "tool_calls": [call]}, tokens)


def anthropic_calls(tool, **arguments):
    return 200, {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "local",
        "stop_reason": "tool_use",
        "content": [{"type": "tool_use", "id": "call", "name": tool, "input": arguments}],
        "usage": {"input_tokens": 100, "output_tokens": 10},
    }


def fails(status):
    return status, {"error": {"message": "No."}}


class ModelServer(ThreadingHTTPServer):
    """Gives `replies` in turn and then repeats the last. `received` holds what was sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.received, self.headers = [], [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.headers.append(self.headers)
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        if reply is HANG:
            server.closing.wait()
        elif reply is not HANG_UP:
            status, body = reply
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Retry-After", "0.001")
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass
