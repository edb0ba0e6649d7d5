"""How `init`, `build`, `resample` and `relabel` tell what they did."""

from textwrap import shorten
from typing import TYPE_CHECKING

from goldcase.cli.printing import notes, percent, say, table
from goldcase.errors import CheckFailed
from goldcase.text.display import counted, set_option

if TYPE_CHECKING:
    from goldcase.erasure.receipts import Receipt
    from goldcase.reports.outcome import ImportedCases, Outcome, Pinned, Preview, Relabelled
    from goldcase.sampling.coverage import Coverage
    from goldcase.schemas.manifest import Funnel
    from goldcase.versioning.new_workspace import Created

MOST_INTENTS, MOST_STATES = 30, 12


def init(report: "Created") -> None:
    for source in report.sources:
        say(f"{source.path}: {source.format}" + (f", {source.files:,} files" if source.files > 1 else ""))
        if source.map:
            table(["field", "from"], source.map.items())
        if counts := source.counts:
            say("  " + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
        if source.unused:
            say(f"  Not used, and never stored: {', '.join(source.unused)}")
        if source.skipped:
            say(f"  Will be skipped: {source.skipped}")
        for note in source.notes:
            say(f"  Note: {note}")
        if not source.has_intents:
            say("  No intents found, so groups will be discovered. If a column has them: --map intent=COLUMN")
    if domains := report.company["domains"]:
        say(f"Taken for the company's own mail domains: {', '.join(domains)}")
    names = ", ".join(report.company["names"])
    say(f"Company name, never redacted: {names or 'none found, so put it under `company.names` in goldcase.yaml'}")
    say(f"Training corpus: {', '.join(report.training) or 'none'}")
    say(f"Policy: {counted(report.clauses, 'clause')}, copied into policy/" if report.clauses else "Policy: none")
    say(f"\nBack up the key in {report.key}. Later draws and erasures need it.")
    say(f"Next: check {report.workspace}/goldcase.yaml, then run `goldcase build` in that folder.")
    for source in report.sources:
        say(f"\nHow {source.path} was read. If a role or a date is wrong, so is the mapping.")
        for ticket in source.examples:
            rows = [(one.role, one.sent_at, one.characters) for one in ticket.messages]
            table([f"ticket of {ticket.created_at[:10]}", "sent", "characters"], rows)
            if more := ticket.message_count - len(rows):
                say(f"  and {counted(more, 'more message')}")


def build(report: "Outcome") -> None:
    if report.added and report.funnel and report.coverage:
        funnel(report.funnel)
        coverage(report.coverage)
    outcome(report)


def dry_run(report: "Preview") -> None:
    funnel(report.funnel)
    coverage(report.coverage)
    notes(report.notes)
    say(f"Labelling the new cases would take about {report.labelling_hours:g} hours. Nothing was redacted or released.")


def outcome(report: "Outcome") -> None:
    notes(report.notes + report.warnings)
    if purged := report.purged:
        receipt(purged)
    for tag in report.also_released:
        say(f"Released {tag}, since that set holds an erased or fixed case too.")
    option = set_option(report.set)
    if report.draft:
        say(f"A draft of {counted(report.cases, 'case')} is held in .goldcase/. Nothing was committed.")
        say(f"Next: review it with `goldcase label{option}`, then run `goldcase release{option}`.")
    elif report.released:
        corpus = (
            f"checked against {report.training['rows']:,} training rows" if report.training else "no training corpus"
        )
        pairing = f"policy {report.policy}" if report.policy else "no policy"
        say(f"Released {report.version}: {report.change}. It has {counted(report.cases, 'case')}; {pairing}; {corpus}.")
        waiting = sum(count for status, count in report.labels.items() if status != "labelled")
        steps = (
            [f"`goldcase build{option}` replaces the {counted(report.vacancies, 'case')} that left"]
            if report.vacancies
            else []
        )
        steps += [f"`goldcase label{option}` has {counted(waiting, 'case')} waiting"] if waiting else []
        say(f"Next: {'; '.join([*steps, '`goldcase push` shares the version'])}.")
    else:
        say(f"No new version: {report.version} stands.")


def pinned(report: "Pinned") -> None:
    from goldcase.evaluation.catching import Catch

    say(f"Pinned case {report.id}.")
    if (failed := report.failed) is None:
        say("The ticket has no reply to that message, so no label can be checked. Give the agent's with --failed.")
    else:
        calls = counted(len(failed["calls"]), "call") if "calls" in failed else "no record of its calls"
        say(f"Kept what the agent did, with {calls}: {shorten(failed.get('reply', '(no reply)'), 70, placeholder='…')}")
        if report.caught:
            lead = {"yes": "Confirmed", "undecided": "Not confirmed", "no": "NOT confirmed"}[report.caught]
            say(f"{lead}: {Catch(report.caught, report.reasons)}.")
        else:
            say("When it is labelled, the label is checked against that.")
    outcome(report)


def imported_cases(report: "ImportedCases") -> None:
    table(["id in the file", "case"], list(report.ids.items())[:MOST_INTENTS])
    if (more := len(report.ids) - MOST_INTENTS) > 0:
        say(f"  and {more:,} more, which --json lists")
    new = counted(len(report.ids) - report.unchanged, "case")
    say(f"Redacted and checked {new}; {counted(report.unchanged, 'was', 'were')} there already.")
    outcome(report)


def relabel(report: "Relabelled") -> None:
    for change in report.changes:
        say(f"{str(change['kind']).capitalize()}: {change['clause']}")
    for left in report.old_value_remains:
        say(f"Check {left['clause']}: it still says {left['value']}, which changed in {left['changed_in']}.")
    if report.stale:
        say(
            f"\n{counted(len(report.stale), 'label is', 'labels are')} stale, and out of scoring until "
            "someone confirms or changes them:"
        )
        table(
            ["case", "why"],
            [(case_id, reasons[0]) for case_id, reasons in list(report.reasons.items())[:20]],
            widest=110,
        )
    outcome(report)


def receipt(report: "Receipt") -> None:
    versions = ", ".join(report.versions) or "no released version"
    where = " in the places that were reached" if report.unreached_remotes else ""
    say(f"{counted(report.files, 'file')} of {counted(len(report.cases), 'case')}: gone from {versions}{where}.")
    for name, count in report.deleted_on_remotes.items():
        say(f"Deleted {counted(count, 'file')} on the DVC remote `{name}`.")
    if report.labels or report.local_tickets:
        say(f"Deleted {counted(report.labels, 'label record')} and {counted(report.local_tickets, 'local ticket')}.")
    for path in report.cleaned_outputs:
        say(f"Deleted their copies in {path}.")
    if report.unsearched_cases:
        say(
            f"{counted(report.unsearched_cases, 'case')} could not be searched. The next `goldcase pull` searches them."
        )
    say("Not reached:\n" + "\n".join(f"  - {place}" for place in report.not_reached))
    say(f"Receipt: {report.receipt}")


def fail_if_unfinished(report: "Receipt | None") -> None:
    if report and report.unreached_remotes:
        raise CheckFailed(
            f"The erasure is not finished: the DVC remote `{report.unreached_remotes[0]}` was not reached. Mount it or "
            "check your access, then run `goldcase push`."
        )


def funnel(counts: "Funnel") -> None:
    say("Tickets")
    table(["", ""], counts.rows())


def coverage(covered: "Coverage") -> None:
    states = [row["state"] for row in covered["states"]][:MOST_STATES]
    cells = {(cell["intent"], cell["state"]): cell["cases"] for cell in covered["cells"]}
    short = [" ".join(part.partition("=")[2] or part for part in state.split(", ")) for state in states]
    lettered = sum(map(len, short)) > 60
    columns = [chr(ord("A") + number) for number in range(len(states))] if lettered else short
    if len(states) > 1:
        by = " and ".join(part.partition("=")[0] for part in states[0].split(", "))
        say(f"\nCases by intent and {by} (· means no such ticket)")
    else:
        states, columns, lettered = [], [], False
        say("\nCases by intent")
    table(
        ["intent", *columns, "cases", "tickets", "margin"],
        (
            [
                row["intent"],
                *[cells.get((row["intent"], state), "·") for state in states],
                row["cases"],
                row["tickets"],
                percent(row["margin"], "±"),
            ]
            for row in covered["intents"][:MOST_INTENTS]
        ),
        widest=48,
    )
    if rest := covered["intents"][MOST_INTENTS:]:
        say(f"  and {counted(len(rest), 'smaller intent')} with {counted(sum(row['cases'] for row in rest), 'case')}")
    if lettered:
        say("  " + "; ".join(f"{letter}: {state}" for letter, state in zip(columns, short, strict=True)))
    say()
    table(
        ["period", "cases", "tickets"],
        sorted((row["period"], row["cases"], row["tickets"]) for row in covered["periods"]),
    )
    kinds = ", ".join(f"{row['kind']} {row['cases']}" for row in covered["tail"])
    say(
        f"\nHard cases: {covered['tail_share']:.0%} of the set, {covered['production_tail_share']:.0%} of tickets"
        + (f" ({kinds})" if kinds else "")
    )
    for why, text in (
        ("no cases", "tickets but no case"),
        ("thin", "a single case"),
        ("no tickets", "no usable ticket"),
    ):
        if spots := [f"{spot['intent']} / {spot['state']}" for spot in covered["blind_spots"] if spot["why"] == why]:
            cells_have = "1 cell has" if len(spots) == 1 else f"{len(spots)} cells have"
            say(f"Blind spots: {cells_have} {text}: {'; '.join(spots[:3])}{'; ...' if len(spots) > 3 else ''}")
    say(f"A production estimate will be good to about {percent(covered['margin'], '±')}.\n")
