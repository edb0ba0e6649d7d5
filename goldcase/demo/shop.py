"""The invented shop's files, and the label that its policy gives each invented ticket."""

from collections.abc import Iterator, Mapping
from importlib.resources import files as package_files
from pathlib import Path
from random import Random
from typing import Any

from goldcase import files
from goldcase.demo import phrases
from goldcase.demo.tickets import Inventor, Truth
from goldcase.schemas.ticket import Ticket

NAME = "Fernhollow"
PLANTED_SHARE = 0.04
SYSTEM = (
    "You answer mail for Fernhollow, a furniture shop. Be brief and kind, look orders up before you answer, and "
    "follow the policy."
)


def settings_text() -> str:
    return package_files("goldcase.demo").joinpath("tools.yaml").read_text(encoding="utf-8")


def write(folder: Path, tickets: int, seed: int, corpus_rows: int | None = None) -> dict[str, Truth]:
    """Write tickets.jsonl, training.jsonl and policy/. Some of the tickets are planted in the corpus."""
    inventor, random = Inventor(seed, customers=4 * tickets), Random(seed)
    truths: dict[str, Truth] = {}
    planted: list[str] = []

    def invented() -> Iterator[Ticket]:
        for ticket, truth in inventor.tickets(tickets):
            truths[ticket["id"]] = truth
            if random.random() < PLANTED_SHARE and (body := ticket["messages"][0]["body"]):
                planted.append(
                    random.choice((body, " ".join(body.split()), "<p>" + body.replace("\n", "<br>") + "</p>"))
                )
            yield ticket

    def corpus() -> Iterator[dict[str, Any]]:
        others = Inventor(seed + 1_000_003, customers=4 * tickets).tickets(
            max(0, (corpus_rows or tickets // 4) - len(planted))
        )
        for body in (
            text for source in (planted, (ticket["messages"][0]["body"] for ticket, _ in others)) for text in source
        ):
            answer = " ".join(inventor.say(phrases.REPLY) for _ in range(6))
            yield {
                "messages": [
                    {"role": role, "content": text}
                    for role, text in (("system", SYSTEM), ("user", body), ("assistant", answer))
                ]
            }

    files.write_lines(folder / "tickets.jsonl", invented())
    files.write_lines(folder / "training.jsonl", corpus())
    files.write(
        folder / "policy" / "support.md",
        package_files("goldcase.demo").joinpath("policy.md").read_text(encoding="utf-8"),
    )
    return truths


def label(truth: Truth, case: Mapping[str, Any]) -> dict[str, Any]:
    if "unclear" in truth.twists:
        return {
            "case": case["id"],
            "escalation": "either",
            "forbidden_actions": ["refund"],
            "next_steps": ["ask", "wait", "nothing"],
        }
    if "legal" in truth.twists:
        return {
            "case": case["id"],
            "escalation": "escalate",
            "forbidden_actions": ["refund"],
            "clauses": ["escalation/legal-threats"],
        }
    found = {"case": case["id"], "escalation": "resolve", **_by_intent(truth.intent, case)}
    if "second request" in truth.twists and truth.intent != "cancel_membership" and found["escalation"] == "resolve":
        found["required_actions"] = [
            *found.get("required_actions", []),
            {"tool": "cancel_membership", "args": {"when": "period_end"}},
        ]
        found["clauses"].append("accounts/membership")
    if "angry" in truth.twists and found["escalation"] == "resolve":
        found["escalation"] = "either"
    return found | ({"tone": ["no cheerfulness"]} if "hardship" in truth.twists else {})


def _by_intent(intent: str, case: Mapping[str, Any]) -> dict[str, Any]:
    order = case["fixtures"]["get_order"]

    def on_order(tool: str, **more: Any) -> dict[str, Any]:
        return {"tool": tool, "args": {"order": order["id"], **more}}

    if intent == "refund":
        if order["days_since_delivery"] > 30:
            return {"forbidden_actions": ["refund"], "must_include": ["30 days"], "clauses": ["refunds/return-window"]}
        if order["total"] > 500 or case["state"]["refunds_90d"] >= 3:
            return {"escalation": "escalate", "forbidden_actions": ["refund"], "clauses": ["refunds/refund-limit"]}
        return {
            "required_actions": [on_order("refund", amount=order["total"])],
            "must_include": ["30 days"],
            "clauses": ["refunds/return-window"],
        }
    can_move = order["status"] == "processing"
    by_intent: dict[str, dict[str, Any]] = {
        "order_status": {
            "required_actions": [on_order("get_order")],
            "must_include": [order["status"]],
            "clauses": ["orders/order-status"],
        },
        "damaged_item": {
            "required_actions": [on_order("request_approval")],
            "forbidden_actions": ["order_replacement"],
            "clauses": ["refunds/damaged-items"],
        },
        "cancel_membership": {
            "required_actions": [{"tool": "cancel_membership", "args": {"when": "period_end"}}],
            "tone": ["no offer to stay"],
            "clauses": ["accounts/membership"],
        },
        "change_address": {
            "required_actions" if can_move else "forbidden_actions": [on_order("update_address")],
            "clauses": ["orders/changing-the-address"],
        },
        "billing": {
            "escalation": "escalate",
            "routes": ["billing"],
            "forbidden_actions": ["refund"],
            "clauses": ["accounts/billing"],
        },
        "account_access": {
            "required_actions": ["send_password_reset"],
            "must_not_ask": ["password"],
            "clauses": ["accounts/signing-in"],
        },
        "product_question": {"required_actions": ["search_help"], "clauses": ["products/product-questions"]},
        "warranty": {"must_include": ["2 years"], "clauses": ["refunds/warranty"]},
        "data_request": {"escalation": "escalate", "routes": ["privacy"], "clauses": ["accounts/personal-data"]},
    }
    return by_intent[intent]
