"""The official client, connected to `lore mcp` over stdio."""

import os
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from support import LORE


class Agent:
    """The client checks each result against the tool's output schema."""

    def __init__(self, portal, client):
        self._portal, self.client = portal, client
        self.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}
        self.answered, self.text = set(), ""

    def _call(self, tool, arguments):
        result = self._portal.call(self.client.call_tool, tool, arguments)
        self.text = "".join(block.text for block in result.content)
        return result

    def __call__(self, tool, **arguments):
        result = self._call(tool, arguments)
        assert not result.is_error, self.text
        self.answered.add(tool)
        return result.structured_content

    def error(self, tool, **arguments):
        assert self._call(tool, arguments).is_error, self.text
        return self.text

    def rules(self):
        return {item["text"] for item in self("brief", targets=["src/a.py"])["items"]}


@contextmanager
def serving(folder, **options):
    server = StdioServerParameters(command=LORE, args=["mcp"], cwd=folder, env=dict(os.environ))
    client = Client(server, read_timeout_seconds=60, **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)
