# goldcase settings. This file is committed, so keep personal data and secrets out of it.
# Paths are relative to this folder. Commented lines show the default, or an example.
format: 1

# Where the tickets are. `map` says which column holds which field; "" leaves a field out.
sources:$sources

# What the agent was trained on. A ticket found there, by id or by text, is never drawn.
training: $training

policy:
  path: policy
  # version: "2027-01"                  # your own name for the policy as it now stands
  # governs:                            # for labels that cite no clause; an unlisted clause governs every intent
  #   refunds/return-window: [refund]

# The company's own name, shared mailboxes, help links and postal addresses are not redacted.
company:
  names: $names
  domains: $domains
  # addresses: ["1 Mill Lane, Leeds LS1 4AB"]
  # staff: []                           # people who answer mail from other domains

sampling:
  size: 300
  seed: 0
  # lookback_days: 365
  # tail_share: 0.3                     # the least share of hard cases
  # money_limit: 1000                   # a larger amount makes a ticket hard
  # named_periods:
  #   launch: {start: 2026-09-01, end: 2026-09-07}
  # tail_rules:
  #   safety: {text: "caught fire|electric shock"}

# state:
#   by: [plan]                          # the state fields that split the cells; chosen for you if left out

# intents:
#   rename: {"refund request": refund}  # two old names with one new name are merged
#   rules:
#     refund: {tags: [refund, money-back]}

redaction:
  keep: []                              # product names and the like that were taken for people
  # recognizers: []                     # Presidio's, as YAML files or classes
  # patterns:
  #   MEMBER: 'M-\d{6}'
  # remove: []                          # personal words belong in .goldcase/remove.txt, which is never committed

# The agent's tools, as the JSON schemas that it already has.
# tools:
#   - {name: get_order, writes: false, parameters: {properties: {order: {type: string}}}}

# knowledge: {path: help}               # documents that are versioned with the set, for the agent to search

# What every case, or every case of an intent, requires. A rule takes a label's fields.
# rules:
#   - {must_not_include: [promise a callback]}
#   - {intents: [refund], call_order: [get_order before refund]}

# owners: {golden: ana}                 # who keeps each set true

# labelling:
#   labellers: []                       # with two or more, a fifth of the cases go to two people

# model:                                # drafts labels and judges replies; it is sent redacted text only
#   url: http://localhost:11434/v1
#   name: my-model

# monitor:
#   agents: []                          # the addresses that the agent writes from

# retention_days: 90                    # how long the local copy of raw tickets is kept
