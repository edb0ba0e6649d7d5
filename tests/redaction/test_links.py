"""A site is someone's own until something shows that it is public."""

import pytest

from goldcase.redaction import vocabulary
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.pipeline import redact
from tests.helpers import ticket
from tests.redaction.samples import SHOP


def redacted(body, known=None):
    """Without Privacy Filter, whose guess would hide what the rules do."""
    rules = HouseRules(company=SHOP, vocabulary=known or vocabulary.Vocabulary(), invented=True)
    return redact([ticket(body)], rules)[0].ticket["messages"][0]["body"]


def learned(body):
    earlier = [ticket(body, str(number), customer={"id": f"c{number}"}) for number in range(4)]
    return vocabulary.from_tickets(earlier, HouseRules().cues)


@pytest.mark.parametrize(
    "link",
    [
        "https://garden.duckdns.org/projects.html",
        "garden.dyndns.org",
        "https://quietkettle.tumblr.com",
        "https://quietkettle.tumblr.com/help",
        "http://www.mossandkettle.example",
        "https://git.mossandkettle.example/storm/games",
        "mossandkettle.co.uk",
    ],
)
def test_a_site_that_nothing_explains_goes(link):
    assert redacted(f"The page at {link} will not load.") == "The page at [URL_1] will not load."


@pytest.mark.parametrize(
    "link",
    [
        "https://wiki.debian.org/accessibility",
        "https://docs.parcelhub.example/limits",
        "https://railpass.example/help/login",
        "https://fernhollow.zendesk.com/hc",
        "http://localhost/admin",
        "amazon.com",
        "setup.py",
        "node.js/express",
    ],
)
def test_public_sites_and_file_names_stay(link):
    body = f"The page at {link} will not load."
    assert redacted(body) == body


@pytest.mark.parametrize("opening", ["-- ", "Kind regards,\nIlse", "Ilse Varnock\nPiano lessons", "> Cheers\n>"])
@pytest.mark.parametrize("link", ["https://www.youtube.com/piano", "piano.me"])
def test_a_link_in_a_signature_is_its_writers(opening, link):
    done = redacted(f"The lamp is broken.\n\n{opening}\nMy music: {link}\nhttps://fernhollow.example/care")
    assert done.endswith("My music: [URL_1]\nhttps://fernhollow.example/care")


def test_thanks_at_the_top_open_no_signature():
    body = "Thanks!\nI tried this:\nhttps://wiki.debian.org/accessibility"
    assert redacted(body) == body


def test_a_signature_ends_where_the_quoted_mail_starts():
    quoted = "On 3/4/26 13:57, Tomas Quill wrote:\n> See this:\n> https://wiki.debian.org/accessibility"
    assert redacted(f"It worked.\n\nCheers,\nIlse\n\n{quoted}").endswith("https://wiki.debian.org/accessibility")


def test_a_site_stays_once_customers_or_the_policy_name_it_but_not_for_being_signed_with():
    link = "https://www.parcelhub.example/prices"
    body = f"The page at {link} will not load."
    assert redacted(body, learned(f"Is {link} right?")) == body
    assert redacted(body, vocabulary.from_documents([f"Send them to {link}."], HouseRules().cues)) == body
    assert "[URL_1]" in redacted(body, learned(f"Is it in stock?\n\n-- \n{link}"))
    assert "[URL_1]" in redacted(body, learned(f"> {link}\nIs it in stock?"))
