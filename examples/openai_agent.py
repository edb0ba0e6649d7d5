"""A support agent on the OpenAI SDK.

    goldcase replay --agent examples/openai_agent.py:handle -o run.jsonl

It needs `openai`, and OPENAI_API_KEY. OPENAI_BASE_URL and OPENAI_MODEL choose another server or model."""

import json
import os

from openai import OpenAI

MODEL = os.environ.get("OPENAI_MODEL", "gpt-4o-mini")
MOST_TURNS = 10
client = OpenAI()


def handle(case, tools):
    offered = [
        {"type": "function", "function": {key: tool[key] for key in ("name", "description", "parameters")}}
        for tool in tools.schemas
    ]
    messages = [
        {"role": "system", "content": "Answer the customer's last message. Look facts up with the tools."},
        {"role": "user", "content": json.dumps(case)},
    ]
    usage = {"input_tokens": 0, "output_tokens": 0}
    for _ in range(MOST_TURNS):
        response = client.chat.completions.create(model=MODEL, messages=messages, tools=offered)
        usage["input_tokens"] += response.usage.prompt_tokens
        usage["output_tokens"] += response.usage.completion_tokens
        message = response.choices[0].message
        if not message.tool_calls:
            return {"reply": message.content, "model": response.model, "usage": usage}
        messages.append(message)
        for call in message.tool_calls:
            result = tools.call(call.function.name, **json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
    return {"escalated": True, "model": MODEL, "usage": usage}
