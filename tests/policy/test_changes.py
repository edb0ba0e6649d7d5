import textwrap

import pytest

from goldcase.policy import clauses
from goldcase.policy.changes import Changes
from goldcase.schemas.label import Label

WINDOW = (
    "### Return window\n\nItems can be returned within 14 days of delivery, by Parcelco, for a full refund of what "
    "was paid.\n\n"
)
DAMAGED = "### Damaged\n\nOutside the return window, replace the item.\n\n"
ACCOUNTS = (
    "## Accounts\n\n### Cooling off\n\nA member may leave within 14 days.\n\n### Signing in\n\nSend a reset link.\n\n"
)
TEXT = f"# Policy\n\n## Refunds\n\n{WINDOW}{DAMAGED}{ACCOUNTS}"


def read(folder, text, name="policy.md"):
    (folder / name).write_text(text)
    return clauses.read(folder / name)


def is_stale(folder, new_text, intent="refund", governs=None, **fields):
    changes = Changes(read(folder, TEXT), read(folder, new_text))
    return bool(changes.doubts(Label(case="c", escalation="resolve", **fields), intent, governs or {}))


def test_clause_ids(tmp_path):
    assert list(read(tmp_path, TEXT).by_id) == [
        "refunds",
        "refunds/return-window",
        "refunds/damaged",
        "accounts",
        "accounts/cooling-off",
        "accounts/signing-in",
    ]
    assert list(
        read(tmp_path, "1. Refunds\n\nSome text.\n\n1.1 Return window\nMore.\n\nACCOUNTS\n\nLast.", "p.txt").by_id
    ) == ["refunds", "refunds/return-window", "accounts"]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(textwrap.fill(line, 25) for line in TEXT.splitlines()),
        f"# Policy\n\n{ACCOUNTS}## Refunds\n\n{DAMAGED}{WINDOW}",
        TEXT.replace("## Refunds", "## 2. Money back").replace("### Signing in", "### Logging in"),
    ],
)
def test_rewrapping_reordering_and_renaming_change_nothing(tmp_path, text):
    old, new = read(tmp_path, TEXT), read(tmp_path, text)
    assert (old.version, Changes(old, new).all) == (new.version, [])
    assert set(Changes(old, new).successor) == set(old.by_id)


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ({"clauses": ["refunds/return-window"]}, True),
        ({"clauses": ["refunds/damaged"]}, True),
        ({"clauses": ["refunds"]}, True),
        ({"clauses": ["accounts/signing-in"]}, False),
        ({"clauses": ["accounts/signing-in"], "must_include": ["a fourteen-day window"]}, True),
        ({"clauses": ["accounts/signing-in"], "must_not_include": ["30 days"]}, True),
        ({"clauses": ["accounts/signing-in"], "must_include": ["$14"]}, False),
        ({"clauses": ["accounts/signing-in"], "must_include": ["Parcelco"]}, True),
        ({}, True),
        ({"intent": "login", "governs": {"refunds": ["refund"]}}, False),
        ({"intent": "refund", "governs": {"refunds": ["refund"]}}, True),
    ],
)
def test_which_labels_go_stale(tmp_path, label, expected):
    assert (
        is_stale(tmp_path, TEXT.replace("14 days of", "30 days of").replace("Parcelco", "Postline"), **label)
        == expected
    )


def test_added_removed_and_renamed_with_a_change(tmp_path):
    assert is_stale(tmp_path, TEXT.replace(WINDOW, ""), clauses=["refunds/return-window"])
    assert is_stale(tmp_path, TEXT + "## Gifts\n\nNo refunds.")
    assert not is_stale(tmp_path, TEXT + "## Gifts\n\nNo refunds.", clauses=["accounts/signing-in"])
    changes = Changes(
        read(tmp_path, TEXT),
        read(tmp_path, TEXT.replace("# Return window", "# Returns").replace("14 days of", "30 days of")),
    )
    assert [(change.id, change.verb) for change in changes.all] == [("refunds/returns", "changed")]
    assert changes.leftovers() == [
        {"clause": "accounts/cooling-off", "value": "14 days", "changed_in": "refunds/returns"}
    ]


@pytest.mark.parametrize(("members", "guests"), [(60, 30), (14, 30)])
def test_clauses_that_differ_only_in_a_number_are_not_mistaken_for_each_other(tmp_path, members, guests):
    text = "## Members\n\nReturn within {} days.\n\n## Guests\n\nReturn within {} days.\n"
    changes = Changes(read(tmp_path, text.format(30, 14)), read(tmp_path, text.format(members, guests)))
    assert changes.successor == {"members": "members", "guests": "guests"}
    assert changes.doubts(Label(case="c", escalation="resolve", clauses=["members"]), "refund", {})


def test_clauses_under_one_heading_may_change_places(tmp_path):
    text = "## Note\n\nReturn within {} days.\n\n## Note\n\nReturn within {} days.\n"
    assert not Changes(read(tmp_path, text.format(30, 14)), read(tmp_path, text.format(14, 30))).all
