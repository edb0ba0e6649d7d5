import shutil

import pytest

from tests.helpers import goldcase, ticket, workspace

POLICY = "# Policy\n\n## Returns\n\nReturn within 30 days.\n\n## Contact\n\nWe answer in 2 hours.\n"


BODIES = [
    "The lamp is by the marmalade shelf.",
    "The bench is too tall for the MARMALADE\nshelf, or the marmalade&nbsp;shelf, see?at%20marmalade%20shelf",
    "Where can I find my invoice?",
    "The kettle stood near the marmalade shelf, and the shelf fell.",
    "Can the table be painted green?",
]


@pytest.fixture(scope="module")
def five_once(tmp_path_factory, bare_machine):
    folder = tmp_path_factory.mktemp("five")
    (folder / "policy.md").write_text(POLICY)
    tickets = [ticket(body, str(number), intent="x") for number, body in enumerate(BODIES)]
    tickets[2]["messages"].append({"role": "agent", "body": "It is on the marmalade shelf."})
    goldcase(workspace(folder, tickets, "--policy", "policy.md"), "build")
    return folder


@pytest.fixture
def five(five_once, tmp_path):
    return shutil.copytree(five_once, tmp_path / "copy") / "ws"
