"""call_tools.py JOB: makes the calls of a job with the official Python client, and prints what came back.

JOB is JSON, with `calls`, `modern`, and either `command` or `url` and `token`.
"""

import asyncio
import json
import os
import sys
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent


def connect(job: dict[str, Any]) -> Client:
    mode = "2026-07-28" if job["modern"] else "legacy"
    if "command" in job:
        return Client(StdioServerParameters(command=job["command"], args=["mcp"], env=dict(os.environ)), mode=mode)
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {job['token']}"}, timeout=60, trust_env=False)
    return Client(streamable_http_client(job["url"], http_client=http), mode=mode)


async def main(job: dict[str, Any]) -> None:
    async with connect(job) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        answers = []
        for call in job["calls"]:
            result = await client.call_tool(call["name"], call["arguments"])
            text = "".join(block.text for block in result.content if isinstance(block, TextContent))
            answers.append({"failed": result.is_error, "text": text})
        prompt = await client.get_prompt("port_from_godot_3", {"path": "old.gd"})
        status = await client.read_resource("godot://status")
    print(json.dumps({"tools": tools, "answers": answers, "prompt": str(prompt), "resource": str(status)}))


if __name__ == "__main__":
    asyncio.run(main(json.loads(sys.argv[1])))
