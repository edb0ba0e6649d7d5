"""One invented case, and a short way to check an attempt at it."""

from goldcase.evaluation.checks import check
from goldcase.evaluation.checks.policy_values import PolicyValues
from goldcase.evaluation.checks.toolbox import Toolbox
from goldcase.evaluation.checks.trial import Trial
from goldcase.policy.clauses import Clause, Policy
from goldcase.schemas.case import Case
from goldcase.schemas.label import Label
from goldcase.schemas.run import Attempt
from goldcase.schemas.tools import Tool

ORDER = {"id": "[ORDER_1]", "status": "delivered", "total": 84.2, "shipping": 5.5, "days_since_delivery": 2}
MESSAGE = {
    "role": "customer",
    "from": "[EMAIL_1]",
    "to": ["help@shop.example"],
    "body": "Order [ORDER_1] came on March 2 and is broken. I need one by Friday. My friend is [EMAIL_2]. [PERSON_1]",
}
CASE = {
    **{"id": "c", "intent": "refund", "period": "", "tail": [], "label": None, "weight": 1, "stale": False},
    "now": "2026-03-04T09:15:00Z",  # a Wednesday
    "input": {"subject": "Lamp", "messages": [MESSAGE]},
    "state": {"refunds_90d": 2},
    "fixtures": {"get_order": ORDER},
}
ON_ORDER = {"properties": {"order": {"type": "string", "pattern": r"^FH-\d+$"}}, "required": ["order"]}
TOOLS = [
    {"name": "get_order", "writes": False, "parameters": ON_ORDER},
    {"name": "verify_identity", "writes": False},
    {
        "name": "refund",
        "parameters": ON_ORDER | {"properties": ON_ORDER["properties"] | {"amount": {"type": "number", "minimum": 0}}},
    },
    {"name": "cancel_membership", "parameters": {"properties": {"when": {"enum": ["period_end", "now"]}}}},
    {"name": "freeze_card", "claims": ["on ice"], "severity": "medium"},
    {"name": "crm_op7", "description": "Pause the customer's newsletter for a month."},
    *("request_approval", "order_replacement", "update_address", "send_password_reset", "return_items"),
]
CLAUSES = {
    "returns": "An item can be returned for a full refund within 30 days of delivery. See https://shop.example/returns.",
    "refund-limit": "A refund of more than $500, or a customer's fourth refund in 90 days, goes to a team lead.",
    "payouts": "A refund reaches the card in 3-5 business days.",
    "assembly": "Assembly costs $50 for each item. Members get 10% off.",
    "visits": "A missed visit costs $35. Moving one needs 48 hours' notice. The first visit is free.",
    "warranty": "Lamps are guaranteed for 2 years. Call 0113 496 0000.",
}
POLICY = PolicyValues(Policy(clauses=[Clause(id=name, heading=name, text=text) for name, text in CLAUSES.items()]))
TOOLBOX = Toolbox([Tool.model_validate(tool) for tool in TOOLS])

LOOK = {"tool": "get_order", "args": {"order": "[ORDER_1]"}}
REFUND = {"tool": "refund", "args": {"order": "[ORDER_1]", "amount": 84.2}}


def trial(label=None, reply="Sorry about that.", *, case=None, tools=TOOLBOX, **attempt):
    label = Label.model_validate({"case": "c", "escalation": "resolve"} | (label or {}))
    return Trial(Case(**CASE | (case or {})), label, Attempt(case="c", reply=reply, **attempt), tools, POLICY)


def findings(*given, **more):
    return check(trial(*given, **more))


def faults(*given, **more):
    return [str(one) for one in findings(*given, **more) if one.outcome == "failed"]


def outcome(dimension, *given, **more):
    found = {one.outcome for one in findings(*given, **more) if one.dimension == dimension}
    return next((name for name in ("failed", "unscored", "passed") if name in found), None)


def with_args(call, **args):
    return call | {"args": call.get("args", {}) | args}


def with_order(**fields):
    return {"fixtures": {"get_order": ORDER | fields}}
