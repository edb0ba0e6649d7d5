"""`init`: look at the user's files, and make a workspace that reads them."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from goldcase.errors import BadInput
from goldcase.policy import clauses
from goldcase.schemas import settings
from goldcase.schemas.settings import Company, Source
from goldcase.schemas.ticket import Ticket
from goldcase.sources import corpus, inputs, mailboxes, reader, skips
from goldcase.sources.company import is_distinctive, likely_domains
from goldcase.sources.reader import Piece
from goldcase.sources.skips import Skipped
from goldcase.versioning import key, setup
from goldcase.versioning.git import Git

TRIAL, FEWEST_SAMPLED = 2000, 50


@dataclass
class SourceSeen:
    path: str
    format: str
    map: dict[str, str]
    unused: list[str]
    has_intents: bool
    skipped: str
    files: int = 1
    counts: dict[str, int] | None = None


@dataclass
class Created:
    workspace: str
    sources: list[SourceSeen]
    company: dict[str, list[str]]
    training: list[str]
    clauses: int
    key: str


def init(
    root: Path,
    paths: list[str],
    template: Source,
    training: list[str],
    policy_path: Path | None,
    *,
    own_repository: bool = False,
    company_names: list[str] | None = None,
) -> Created:
    if (root / settings.FILE_NAME).exists():
        raise BadInput(f"{root} is already a workspace. Edit its {settings.FILE_NAME}, or choose another folder.")
    if policy_path and not clauses.read(policy_path):
        raise BadInput(f"{policy_path}: no policy found. Name a Markdown or text file, or a folder of them.")
    for part in corpus.plan(training, Path.cwd())[:20]:
        next(corpus.read(part), None)
    sources, reports, domains, locations = [], [], [], set()
    for path in paths:
        source = template.model_copy(update={"path": path})
        pieces = reader.plan(source, Path.cwd(), Company())
        locations |= {file.location for piece in pieces for file in piece.files}
        report, found = _try_reading(pieces[0], path)
        domains += likely_domains(found, roles_are_known=not pieces[0].is_mail)
        # A guessed mapping is written down, so that the user sees it and a later goldcase cannot guess differently.
        settled = pieces[0].layout.source
        is_table = pieces[0].layout.name.startswith("a table") and all(
            piece.layout.source == settled for piece in pieces
        )
        kept = settled.model_copy(update={"map": settled.map | template.map}) if is_table else source
        sources.append(kept.model_copy(update={"path": setup.as_seen_from(root, path)}))
        reports.append(replace(report, files=len({file for piece in pieces for file in piece.files})))
    nearest = next(folder for folder in (root.resolve(), *root.resolve().parents) if folder.exists())
    if not own_repository:
        setup.keep_out_of_git(Git(nearest), locations, may_be_tracked=template.invented)
    domains = list(dict.fromkeys(domains))
    company = {
        "domains": domains,
        "names": company_names or [domain.split(".")[0].title() for domain in domains if is_distinctive(domain)],
    }
    workspace = setup.create(
        root,
        sources,
        [setup.as_seen_from(root, path) for path in training],
        policy_path,
        company,
        own_repository=own_repository,
    )
    setup.keep_out_of_git(workspace.git, locations, may_be_tracked=template.invented)
    workspace.sets.key()
    read = workspace.policies.current()
    return Created(str(root), reports, company, training, len(read.clauses) if read else 0, key.description())


def _try_reading(piece: Piece, path: str) -> tuple[SourceSeen, list[Ticket]]:
    """Read the start of a source, so that a wrong mapping or an ambiguous date is found out now."""
    is_large_mailbox = piece.is_mail and piece.size > inputs.RANGE_BYTES
    items = list(mailboxes.read_sample(piece.files, piece.layout.source, piece.company)) if is_large_mailbox else []
    is_sampled = sum(not isinstance(item, Skipped) for item in items) >= FEWEST_SAMPLED
    items = items if is_sampled else list(islice(reader.read(piece), None if piece.is_mail else TRIAL))
    skipped = [item for item in items if isinstance(item, Skipped)]
    found = [item[0] for item in items if not isinstance(item, Skipped)]
    if not items:
        raise BadInput(f"{path} holds no tickets.")
    skips.refuse_if_broken(skipped, len(found), path)
    layout, has_intents = piece.layout, any("intent" in ticket for ticket in found)
    report = SourceSeen(path, layout.name, layout.source.map, list(layout.unused), has_intents, skips.describe(skipped))
    if piece.is_mail and not is_sampled:
        report.counts = {
            "mails": sum(len(ticket["messages"]) for ticket in found) + len(skipped),
            "threads": len(found),
            "customers": len({str(ticket["customer"]) for ticket in found}),
        }
    # A reply without its request is addressed to the customer, and says nothing of the company.
    return report, [item[0] for item in items if not isinstance(item, Skipped) and not item[1]] or found
