"""Privacy Filter through transformers. A script of its own, so that PyTorch stays out of this environment."""

import json
import sys
from pathlib import Path

from transformers import pipeline

find = pipeline("token-classification", model="openai/privacy-filter", aggregation_strategy="simple")
tickets = map(json.loads, Path(sys.argv[1]).read_bytes().splitlines())
print(sum(len(find(message["body"])) for ticket in tickets for message in ticket["messages"]))
