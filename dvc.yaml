stages:
  example:
    desc: Build a set from the invented inputs in data/. Nothing is committed.
    cmd: make example
    deps:
      - data/tickets.jsonl
      - data/training.jsonl
      - data/policy
      - goldcase
    outs:
      - build/cases.jsonl:
          cache: false
    metrics:
      - build/metrics.json:
          cache: false
