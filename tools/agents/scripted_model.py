"""A stand-in for a model, which speaks OpenAI's Responses and Chat Completions, and Gemini.

Each request that offers tools gets the next step, and is logged under that step's `label`. A step
is {"tool", "args"}, {"tool", "input"} for a free-form tool, {"search"} for the tool search of
Responses, or {"text"}. It may have a "namespace", and "wait" delays it by so many seconds.
"""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ADDRESS = ("127.0.0.1", 8099)
URL = "http://{}:{}".format(*ADDRESS)
AFTER_THE_END = {"label": "after the end", "text": "Done."}


def responses(number, step):
    item = {"id": f"item_{number}", "call_id": f"call_{number}", "status": "completed"}
    if "text" in step:
        content = [{"type": "output_text", "text": step["text"], "annotations": []}]
        item = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": content}
    elif "search" in step:
        arguments = {"query": step["search"], "limit": 20}
        item |= {"type": "tool_search_call", "execution": "client", "arguments": arguments}
    elif "input" in step:
        item |= {"type": "custom_tool_call", "name": step["tool"], "input": step["input"]}
    else:
        arguments = json.dumps(step["args"])
        item |= {"type": "function_call", "name": step["tool"], "arguments": arguments}
    if "namespace" in step:
        item["namespace"] = step["namespace"]
    head = {"id": f"resp_{number}", "object": "response", "model": "mock", "created_at": 1}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    whole = head | {"status": "completed", "output": [item], "usage": usage}
    return [
        {"type": "response.created", "response": head | {"status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]


def chat(number, step):
    delta, reason = {"role": "assistant", "content": step.get("text")}, "stop"
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["args"])}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta["tool_calls"], reason = [call], "tool_calls"
    head = {"id": f"chat_{number}", "object": "chat.completion.chunk", "model": "mock"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return [
        head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        head | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
    ]


def gemini(_number, step):
    if "text" in step:
        part = {"text": step["text"]}
    else:
        part = {"functionCall": {"name": step["tool"], "args": step["args"]}}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, steps):
        super().__init__(ADDRESS, _Handler)
        self.steps = iter(steps)
        self.requests = []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = AFTER_THE_END
        # A request without tools is a side job, such as finding a title.
        if body.get("tools"):
            step = next(self.server.steps, AFTER_THE_END)
            self.server.requests.append({"label": step.get("label", ""), "body": body})
        time.sleep(step.get("wait", 0))
        speak = gemini
        if "/responses" in self.path:
            speak = responses
        elif "/chat/" in self.path:
            speak = chat
        self._send(speak, speak(len(self.server.requests), step))

    def _send(self, speak, events):
        streams = speak is not gemini or "stream" in self.path
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            text = json.dumps(event)
            self.wfile.write((f"{name}data: {text}\n\n" if streams else text).encode())
        if speak is chat:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass
