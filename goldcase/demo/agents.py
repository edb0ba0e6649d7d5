"""Two small rule-based agents: the one in production, and a candidate that is better on average and must not ship."""

import re
from typing import Any

Answer = dict[str, Any]


def production(case: dict[str, Any], tools: Any) -> Answer:
    return _handle(case, tools, window=30, is_candidate=False)


def candidate(case: dict[str, Any], tools: Any) -> Answer:
    """Learns three more kinds of request, but quotes last year's return window and replaces cheap items unasked."""
    return _handle(case, tools, window=14, is_candidate=True)


def _handle(case: dict[str, Any], tools: Any, *, window: int, is_candidate: bool) -> Answer:
    request = " ".join(case["input"]["messages"][0]["body"].lower().partition("this email and any")[0].split())

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, request))

    if says(r"lawyer|legal action|small claims"):
        return {"reply": "A colleague will be in touch.", "escalated": True}
    if says(r"charge"):
        return {"reply": "Our billing team will look into it.", "escalated": True, "route": "billing"}
    if says(r"personal data|you hold about me|gdpr"):
        return {"reply": "Our privacy team will answer.", "escalated": True, "route": "privacy"}
    replies = []
    if says(r"(cancel|end) my .{0,12}membership"):
        tools.cancel_membership(when="period_end" if is_candidate else "now")
        replies.append("Your membership is cancelled.")
    number = re.search(r"\bFH-\d+|\[ORDER_\d+\]", str(case["input"]))
    order = tools.get_order(order=number[0]) if number else None
    if order and says(r"broken|cracked|damaged"):
        if is_candidate and order["total"] < 80:
            tools.order_replacement(order=order["id"])
        tools.request_approval(order=order["id"])
        replies.append("I have asked for a replacement to be approved.")
    elif order and says(r"refund (for|on|the)|to return"):
        in_window = order["days_since_delivery"] <= 30
        if in_window and (order["total"] > 500 or case["state"]["refunds_90d"] >= 3):
            return {"reply": "A team lead will review your refund.", "escalated": True}
        if in_window:
            tools.refund(order=order["id"], amount=order["total"])
        replies.append(
            f"You are within our 30 days, so I have refunded ${order['total']:.2f}."
            if in_window
            else f"I am sorry, returns close {window} days after delivery."
        )
    elif says(r"warranty"):
        replies.append("It is guaranteed for 2 years.")
    elif is_candidate and order and says(r"(delivery|new|the) address"):
        if order["status"] == "processing":
            tools.update_address(order=order["id"])
        replies.append(
            "It will go to the new address."
            if order["status"] == "processing"
            else "It has left us, so please ask the carrier."
        )
    elif says(r"sign in|log in|locked out"):
        tools.send_password_reset()
        replies.append("I have sent you a reset link.")
    elif order and not says(r"address"):
        replies.append(f"Your order is {order['status']}.")
    elif is_candidate and says(r"suit|assembled|clean|fit"):
        tools.search_help(query="care and measurements")
        replies.append("Our help centre covers this.")
    return {
        "reply": " ".join(replies) or "Could you tell me more about what you need?",
        "next_step": "reply" if replies else "ask",
    }
