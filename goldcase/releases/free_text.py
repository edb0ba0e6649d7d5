"""Checking what people type that git will keep for good: settings, and the options of a command."""

import re
from collections.abc import Iterable, Mapping
from importlib.resources import files as package_files
from typing import TYPE_CHECKING

from goldcase.erasure import places
from goldcase.errors import BadInput, CheckFailed
from goldcase.labelling.validation import Validator
from goldcase.schemas import settings
from goldcase.schemas.documents import strings
from goldcase.versioning.workspace import Workspace

if TYPE_CHECKING:
    from goldcase.redaction.pipeline import Redacted

_SLUG_WORD = re.compile(r"[^\W\d_]{3,}|\d{5,}")
_ISSUE_KEY = re.compile(r"[A-Z]{2,10}-\d{1,6}|#?\d{1,6}")
_ADVICE = "Reword it, or add the word to `redaction.keep` if it is not personal."


def refuse_personal_options(
    workspace: Workspace, typed: Mapping[str, str], *, names: Mapping[str, str] = {}, known: Iterable[str] = ()
) -> None:
    """By option. `names` are meant to be a colleague's, and `known` texts are in git already."""
    validator = Validator(workspace.settings, None)
    texts = sorted({text for text in typed.values() if text and not _ISSUE_KEY.fullmatch(text)} - set(known))
    personal = dict(zip(texts, validator.personal_data(texts), strict=True))
    for option, text in {**typed, **names}.items():
        found = (
            [one for one in validator.identifiers(text) if one != "EMAIL"] if option in names else personal.get(text)
        )
        if found:
            raise BadInput(f"{option} is kept in git, and seems to hold personal data ({_plain(found[0])}). {_ADVICE}")


def repeats_redacted(slug: str, redacted: "Redacted") -> bool:
    """No model knows a name in `adv-varnock-1`, but the case that it stands for gives the name away."""
    from goldcase.redaction.lexicon import is_common_word

    taken = {
        word
        for span in redacted.known
        for word in _SLUG_WORD.findall(span.value.casefold())
        if span.entity_type == "PERSON" or word.isdigit() or not is_common_word(word)
    }
    return not taken.isdisjoint(_SLUG_WORD.findall(slug.casefold()))


def refuse_personal_settings(workspace: Workspace) -> None:
    """Only what is new since the last commit: the rest is in git's history whatever is done now."""
    path = workspace.root / settings.FILE_NAME
    text, committed = path.read_text("utf-8-sig"), (workspace.git.read("HEAD", settings.FILE_NAME) or b"").decode()
    if text == committed:
        return
    written, template = settings.load(path), package_files("goldcase.versioning") / "goldcase.template.yaml"
    validator = Validator(
        written.model_copy(update={"redaction": written.redaction.model_copy(update={"remove": []})}), None
    )
    for number, entry in enumerate(written.redaction.remove, 1):
        is_new = entry not in committed
        if is_new and (any(map(places.is_rare, re.findall(r"[^\W_]+", entry))) or validator.personal_data([entry])[0]):
            raise CheckFailed(
                f"Nothing was released: entry {number} of `redaction.remove` may be personal, and {settings.FILE_NAME} "
                "is committed. Move it to .goldcase/remove.txt, one entry a line, which never is."
            )
    sections = {"intents.examples": written.intents.examples, "intents.rename": written.intents.rename}
    for name, section in (*sections.items(), ("policy.version", written.policy.version)):
        new = [one for one in strings(section) if one not in committed]
        if found := next(filter(None, validator.personal_data(new)), None):
            raise CheckFailed(
                f"Nothing was released: `{name}` seems to hold personal data ({_plain(found[0])}), and "
                f"{settings.FILE_NAME} is committed. {_ADVICE}"
            )
    known = committed + template.read_text("utf-8")
    for number, line in enumerate(text.splitlines(), 1):
        comment = re.search(r"(?:^|\s)#(.*)", line)
        if comment and comment[1] not in known and (found := validator.identifiers(comment[1])):
            raise CheckFailed(
                f"Nothing was released: the comment on line {number} of {settings.FILE_NAME} seems to hold personal "
                f"data ({_plain(found[0])}), and that file is committed. Take it out."
            )


def _plain(entity: str) -> str:
    return entity.lower().replace("_", " ")
