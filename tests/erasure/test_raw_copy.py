import pytest

from goldcase.erasure import raw_copy
from goldcase.sources import ticket_frame
from goldcase.versioning.key import Key
from tests.helpers import ticket

KEY = Key("a key")


@pytest.mark.parametrize(
    ("found", "people", "cases"),
    [
        (ticket("Write to Jürgen@example.de."), [KEY.person("jürgen@example.de")], []),
        (ticket("See https://example.org/?to=ann%40example.com"), [KEY.person("ann@example.com")], []),
        (ticket("It broke.", customer={"id": "404"}), [KEY.person("404.0")], []),
        (ticket("It broke.", "404"), [], [KEY.case_id("404.0")]),
    ],
)
def test_an_erased_ticket_is_found_in_any_spelling(found, people, cases):
    (part,) = ticket_frame.to_frames([(found, ""), (ticket("It fell.", "2", customer={"id": "405"}), "")])
    assert raw_copy.involving(part, KEY, people, cases).to_list() == [True, False]
