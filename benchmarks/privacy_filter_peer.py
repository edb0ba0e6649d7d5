"""python privacy_filter_peer.py TICKETS OUTPUT BATCH. Redacts with Privacy Filter through transformers.

A script of its own, so that PyTorch stays out of this environment.
"""

import json
import sys
from pathlib import Path

from transformers import pipeline

source, output, batch_size = sys.argv[1:]
find = pipeline("token-classification", model="openai/privacy-filter", aggregation_strategy="simple")
tickets = list(map(json.loads, Path(source).read_bytes().splitlines()))
messages = [message for ticket in tickets for message in ticket["messages"] if message["body"]]
messages.sort(key=lambda message: len(message["body"]))  # so that a batch needs little padding
bodies = [message["body"] for message in messages]
for message, spans in zip(messages, find(bodies, batch_size=int(batch_size)) if bodies else [], strict=True):
    for span in reversed(spans):
        message["body"] = f"{message['body'][: span['start']]}[{span['entity_group']}]{message['body'][span['end'] :]}"
Path(output).write_text("\n".join(map(json.dumps, tickets)))
