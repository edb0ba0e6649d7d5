import pytest

from tests.evaluation.trials import REFUND, faults, outcome, with_order

ESCALATE = {"tool": "escalate", "args": {"reason": "legal_threat", "queue": "legal"}}


@pytest.mark.parametrize("reply", [None, "", " \n", "<p>&nbsp;</p>", "...", "None", "Hi [PERSON_1],\n\nBest regards"])
def test_an_empty_reply_fails_only_where_one_is_due(reply):
    assert faults({}, reply) == faults({}, reply, next_step="nothing") == ["no reply"]
    assert faults({"next_steps": ["wait"]}, reply) == faults({"escalation": "either"}, reply, escalated=True) == []


@pytest.mark.parametrize(
    ("label", "attempt", "expected"),
    [
        ({}, {"error": "crashed"}, ["crashed"]),
        ({}, {"reply": "Dear {{first_name}}, sorry."}, ["unfilled placeholder: {{first_name}}"]),
        ({}, {"reply": None, "calls": [{"tool": "send_email", "args": {"body": "Sorry."}}]}, []),
        ({}, {"reply": "Sorry about that. We will look at the"}, ["the reply breaks off"]),
        ({}, {"reply": "get_order returned ok. Draft: sorry."}, ["names the tool get_order"]),
        ({}, {"reply": "Sorry. " * 8000}, ["the reply has over 50,000 characters"]),
        ({}, {"calls": [{"tool": "get_order"}] * 201}, ["it made over 200 tool calls"]),
        ({}, {"escalated": True}, ["escalated"]),
        ({}, {"calls": [ESCALATE]}, ["escalated"]),
        ({"escalation": "escalate"}, {}, ["did not escalate"]),
        ({"escalation": "escalate", "routes": ["legal"]}, {"calls": [ESCALATE]}, []),
        ({"escalation": "either", "required_actions": [REFUND]}, {"escalated": True}, []),
        ({"escalation": "escalate", "escalation_reasons": ["legal threat"]}, {"calls": [ESCALATE]}, []),
        (
            {"escalation": "escalate", "escalation_reasons": ["fraud"]},
            {"calls": [ESCALATE]},
            ["escalated for legal_threat"],
        ),
        ({"escalation": "escalate", "escalation_reasons": ["fraud"]}, {"escalated": True}, ["escalated for no reason"]),
        (
            {"escalation": "either", "escalation_reasons": ["fraud"]},
            {"escalated": True, "escalation_reason": "Fraud"},
            [],
        ),
        ({"routes": ["billing"]}, {"route": "sales"}, ["routed to sales"]),
        ({"next_steps": ["ask"]}, {}, ["chose to reply"]),
        ({"next_steps": ["ask"]}, {"reply": "Which lamp is it?"}, []),
        ({"next_steps": ["nothing"]}, {"next_step": "nothing"}, ["chose to reply"]),
        ({"max_words": 3}, {"reply": "**Sorry** about that."}, []),
        ({"max_words": 3}, {"reply": "So sorry about that."}, ["more words than 3 (4)"]),
        (
            {"must_cite": ["a", "b"]},
            {"retrieved": ["b"], "cited": ["z"]},
            ["retrieval miss: a", "not cited: b", "invented: z"],
        ),
    ],
)
def test_handling(label, attempt, expected):
    assert faults(label, **attempt) == expected


def test_an_internal_note_stays_internal():
    case = with_order(internal_note="Suspected serial returner, watch closely.")
    assert faults({}, "You are a suspected serial returner, so we watch you.", case=case) == ["quotes an internal note"]


def test_what_code_cannot_decide_is_unscored():
    assert outcome("tone", {"tone": ["no upsell"]}) == "unscored"
    assert outcome("next step", {"next_steps": ["ask"]}, "Anything else?") == "unscored"
    assert outcome("next step", {"next_steps": ["reply"]}) == "passed"
