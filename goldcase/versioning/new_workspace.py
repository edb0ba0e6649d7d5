"""`init`: look at the user's files, and make a workspace that reads them."""

from dataclasses import dataclass
from pathlib import Path

from goldcase.errors import BadInput
from goldcase.policy import clauses
from goldcase.schemas import settings
from goldcase.schemas.settings import Company, Source
from goldcase.sources import corpus, reader, trial
from goldcase.sources.company import is_distinctive, likely_domains
from goldcase.versioning import key, setup
from goldcase.versioning.git import Git


@dataclass
class Created:
    workspace: str
    sources: list[trial.SourceSeen]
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
        pieces_and_joined = [*pieces, *(other for piece in pieces for other in piece.joined)]
        locations |= {file.location for piece in pieces_and_joined for file in piece.files}
        tried = trial.run(pieces, path)
        domains += likely_domains(tried.requests, roles_are_known=not pieces[0].is_mail)
        # A guessed mapping is written down, so that the user sees it and a later goldcase cannot guess differently.
        settled = pieces[0].layout.source
        is_table = pieces[0].layout.name.startswith("a table") and all(
            piece.layout.source == settled for piece in pieces_and_joined
        )
        kept = settled.model_copy(update={"map": settled.map | template.map}) if is_table else source
        sources.append(kept.model_copy(update={"path": setup.as_seen_from(root, path)}))
        reports.append(tried.report)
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
