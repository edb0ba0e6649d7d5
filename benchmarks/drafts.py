"""On 400 cases of ABCD: how many actions a labeller must add to a draft or remove from it.

The right actions are those of the notes after the cut. The drafter is shown no note at all."""

from random import Random
from statistics import mean

from benchmarks.measuring import measure, workspace
from goldcase.erasure.fixes import Documents
from goldcase.labelling.drafts.drafter import Drafter
from goldcase.labelling.drafts.reading import ClauseFinder, after_the_cut
from goldcase.schemas.label import Label
from goldcase.versioning.workspace import Workspace

CASES, ORDERS = 400, 10
NOTES = {
    "Account has been updated": "update_account",
    "Account has been": "pull_up_account",
    "Identity verification": "verify_identity",
    "Purchase validation": "validate_purchase",
    "Querying the system": "ask_the_oracle",
    "Searching the FAQ": "search_faq",
    "System Action": "search_topic",
    "FAQ answer": "select_faq",
    "Agent is looking": "try_again",
    "A reason of": "record_reason",
    "Details of": "enter_details",
    "Order has been": "update_order",
    "Membership level": "membership",
    "Shipping status": "shipping_status",
    "A refund has": "offer_refund",
    "A link will": "send_link",
    "A promo code": "promo_code",
    "A purchase of": "make_purchase",
    "A password has": "make_password",
    "The ": "notify_team",
}


def actions(documents):
    lines = (line for one in after_the_cut(documents) if one["role"] == "note" for line in one["body"].splitlines())
    return {next((tool for start, tool in NOTES.items() if line.startswith(start)), None) for line in lines} - {None}


def without_notes(case, evidence, with_tags):
    def said(messages):
        return [message for message in messages if message["role"] != "note"]

    return Documents(
        case | {"input": case["input"] | {"messages": said(case["input"]["messages"])}},
        evidence | {"messages": said(evidence["messages"]), "tags": evidence["tags"] if with_tags else []},
    )


def figures(folder, seed, with_tags):
    space = Workspace(folder)
    draft, policy = space.sets.require_latest("golden"), space.policies.current()
    cases, evidence = space.cases.documents(draft), space.cases.evidence(draft)
    right = {case_id: actions(Documents(cases[case_id], evidence[case_id])) for case_id in cases}
    hidden = {case_id: without_notes(cases[case_id], evidence[case_id], with_tags) for case_id in cases}
    drafter, finder = Drafter(hidden), ClauseFinder(policy.clauses, {})

    def changes(labelled, rest):
        drafter.learn(
            {one: Label(case=one, escalation="resolve", required_actions=sorted(right[one])) for one in labelled}
        )
        tools = sorted({tool for one in labelled for tool in right[one]})
        for one in rest:
            label = drafter.propose(
                hidden[one], [policy.by_id[name] for name in finder.likely(hidden[one])], tools
            ).label()
            yield len({action["tool"] for action in label.get("required_actions", ())} ^ right[one])

    orders = [Random(seed + number).sample(sorted(cases), len(cases)) for number in range(ORDERS)]
    queue = [one.id for one in sorted(draft.manifest.cases, key=lambda one: (one.intent, one.kind, one.state, one.id))]
    in_turn = [next(changes(queue[:number], [one])) for number, one in enumerate(queue)]
    return {
        "blank form": round(mean(map(len, right.values())), 2),
        **{
            f"after {count}": round(mean(mean(changes(order[:count], order[count:][:100])) for order in orders), 2)
            for count in (100, 300)
        },
        "in the page's order, by hundreds": [
            round(mean(in_turn[at : at + 100]), 2) for at in range(0, len(queue), 100)
        ],
    }


def run(options):
    data = options.data / "exports"
    folder = workspace("drafts", data / "abcd-tickets.jsonl", "--policy", data / "abcd-policy.md", "--invented")
    measure("goldcase", "build", "--size", CASES, cwd=folder)
    return {name: figures(folder, options.seed, name == "with tags") for name in ("with tags", "without tags")}
