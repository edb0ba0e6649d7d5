"""Two small sets with the same five stories: mail to the demo's shop, and chats like ABCD's, with no tools."""

from tests.helpers import CHECKOUT, edit, goldcase, workspace

HOSTILE = '</script><img src=x onerror="document.title=1"><b>bold</b>'
STORIES = {
    "lamp": f"Please refund order A-5531. The lamp cost $64 and it flickers. {HOSTILE}",
    "kettle": "I want my money back for the kettle, order B-7742. 🙂 My neighbour Puddle and you and I signed for it.",
    "bench": "The bench is too tall, so please refund order C-9953, and collect it.\n\n> An old quoted line",
    "table": "Can the table be painted green before order D-1184 is sent?",
    "invoice": "So where can I find the invoice for order E-2296?",
}
RETURNS = "Offer a refund within 30 days of delivery."
POLICY = f"# Policy\n\n## Returns\n\n{RETURNS}\n\n" + "".join(
    f"## Topic {number}\n\nRule number {number} is about {'zebras' if number == 69 else 'parcels'}.\n\n"
    for number in range(70)
)


def _ticket(number, story, is_chat):
    opening = [("agent", "Hello, how can I help?")] if is_chat else []
    if story == "invoice":
        lines = "".join(f"Line {line} of what went before.\n" for line in range(25))
        opening += [("agent", f"Part {turn}.\n{lines}") for turn in range(12)]
    said = STORIES[story] + (f"\nMy name is Maria Gonzalez, username: mgonzalez{number}7" if is_chat else "")
    later = [("note", "Purchase validation in progress ...")] if is_chat else []
    later += [("agent", "We can offer a refund within 30 days.")]
    messages = [{"role": role, "body": body} for role, body in [*opening, ("customer", said), *later]]
    fixtures = {} if is_chat else {"fixtures": {"get_order": {"total": 84.2 + number}}}
    common = {"created_at": "2026-03-04T09:15:00Z", "intent": "refund", "tags": ["refund_status"]}
    return {"id": str(number), "messages": messages, **common, **fixtures}


def build(folder, name):
    (folder / "policy.md").write_text(POLICY)
    tickets = [_ticket(number, story, name == "chats") for number, story in enumerate(STORIES)]
    settings = (CHECKOUT / "goldcase" / "demo" / "tools.yaml").read_text() if name == "shop" else ""
    settings += "labelling: {double_share: 0}\n"
    made = workspace(folder, tickets, "--invented", "--policy", "policy.md", settings=settings)
    edit(made / "goldcase.yaml", "keep: []", "keep: [Puddle]")
    goldcase(made, "build")
    edit(made / "goldcase.yaml", "keep: [Puddle]", "keep: []")
