"""A loopback model for the real clients. It plays a script of tool calls, and records what it was shown."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


class MockModel:
    def __init__(self, script=(), answer="Done."):
        self.script = list(script)  # (tool name, arguments), one a turn
        self.answer = answer
        self.requests = []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                events = next((wire for path, wire in _WIRES.items() if path in self.path), _anthropic_events)
                body = "".join(events(*model._turn(request))).encode()
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def _turn(self, request):
        if not request.get("tools"):  # it only wants a title
            return "title", None, "A title"
        self.requests.append(request)
        call_id = f"call_{uuid4().hex[:12]}"
        return (call_id, *self.script.pop(0)) if self.script else (call_id, None, self.answer)

    def shown(self, turn=-1):
        """Everything but the tool list in one request."""
        request = self.requests[turn]
        return json.dumps([value for key, value in request.items() if key != "tools"], ensure_ascii=False)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


def _anthropic_events(call_id, tool, content):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{call_id}",
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [],
        "usage": usage,
    }
    if tool:
        block = {"type": "tool_use", "id": f"toolu_{call_id}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(content)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": content}
    for kind, fields in (
        ("message_start", {"message": message}),
        ("content_block_start", {"index": 0, "content_block": block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage}),
        ("message_stop", {}),
    ):
        yield f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n"


def _openai_events(call_id, tool, content):
    call = {"index": 0, "id": call_id, "type": "function", "function": {"name": tool, "arguments": json.dumps(content)}}
    delta = {"role": "assistant"} | ({"tool_calls": [call]} if tool else {"content": content})
    for choice in ({"delta": delta}, {"delta": {}, "finish_reason": "tool_calls" if tool else "stop"}):
        yield f"data: {json.dumps({'id': call_id, 'model': 'mock', 'choices': [{'index': 0} | choice]})}\n\n"
    yield "data: [DONE]\n\n"


def _responses_events(call_id, tool, content):
    if tool == "apply_patch":
        item = {"type": "custom_tool_call", "call_id": call_id, "name": tool, "input": content}
    elif tool:
        namespace, _, name = tool.rpartition(".")
        item = {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(content)}
        item |= {"namespace": namespace} if namespace else {}
    else:
        said = [{"type": "output_text", "text": content}]
        item = {"type": "message", "id": f"msg_{call_id}", "role": "assistant", "content": said}
    for kind, fields in (
        ("response.created", {"response": {"id": call_id}}),
        ("response.output_item.done", {"item": item}),
        ("response.completed", {"response": {"id": call_id}}),
    ):
        yield f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n"


def _gemini_events(call_id, tool, content):
    part = {"functionCall": {"name": tool, "args": content}} if tool else {"text": content}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield f"data: {json.dumps({'candidates': [candidate]})}\n\n"


_WIRES = {"/chat/completions": _openai_events, "/responses": _responses_events, "GenerateContent": _gemini_events}
