from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.pipeline import redact
from goldcase.schemas.settings import Company, Redaction
from goldcase.schemas.tokens import without_forms
from tests.helpers import ticket

ILSE = {"id": "77", "name": "Ilse Varnock", "email": "ilse@example.org", "phone": "+44 20 7946 0321"}
SHOP = Company(names=["Fernhollow"], domains=["fernhollow.example"], addresses=["1 Mill Lane, Leeds LS1 4AB"])


def redacted(body, settings=None, **more):
    return redact([ticket(body, **more)], HouseRules(Redaction(**settings or {}), SHOP))[0]


def text(body, **more):
    return without_forms(redacted(body, **more).ticket["messages"][0]["body"])


def chat(*turns, **more):
    """The agent speaks first. Gives each turn redacted."""
    messages = [{"role": "customer" if number % 2 else "agent", "body": body} for number, body in enumerate(turns)]
    done = redact([ticket("", **more) | {"messages": messages}], HouseRules(Redaction(), SHOP))[0]
    return [without_forms(message["body"]) for message in done.ticket["messages"]]
