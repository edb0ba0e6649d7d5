"""A support agent that gets its tools from an MCP server, as it would in production.

    goldcase replay --command "python examples/mcp_agent.py" -o run.jsonl

It needs `mcp` and `openai`, and OPENAI_API_KEY. OPENAI_BASE_URL and OPENAI_MODEL choose another server or model."""

import asyncio
import json
import os

from mcp import Client
from openai import AsyncOpenAI

MODEL = os.environ.get("OPENAI_MODEL", "gpt-4o-mini")
MOST_TURNS = 10


async def handle(case, server_url):
    messages = [
        {"role": "system", "content": "Answer the customer's last message. Look facts up with the tools."},
        {"role": "user", "content": json.dumps({key: value for key, value in case.items() if key != "tools"})},
    ]
    async with Client(server_url) as server, AsyncOpenAI() as model:
        offered = [
            {
                "type": "function",
                "function": {"name": tool.name, "description": tool.description, "parameters": tool.input_schema},
            }
            for tool in (await server.list_tools()).tools
        ]
        for _ in range(MOST_TURNS):
            response = await model.chat.completions.create(model=MODEL, messages=messages, tools=offered)
            message = response.choices[0].message
            if not message.tool_calls:
                return {"reply": message.content, "model": response.model}
            messages.append(message)
            for call in message.tool_calls:
                result = await server.call_tool(call.function.name, json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result.content[0].text})
    return {"escalated": True, "model": MODEL}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(handle(json.loads(input()), os.environ["GOLDCASE_MCP_URL"]))))
