"""Three clones that label, fix, forget, build, release, share, branch and get killed, in an order that a seed gives.

python -m tests.erasure.teamwork FIRST_SEED COUNT [STEPS] runs many, and prints the history of each one that fails.
"""

import gc
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from random import Random

import polars as pl
import typer

from goldcase.erasure.fixes import Documents
from goldcase.errors import GoldcaseError
from goldcase.flows.fix import replace_cases
from goldcase.labelling.intake import Intake, Submission
from goldcase.labelling.store import Store
from goldcase.versioning.key import Key
from goldcase.versioning.workspace import Workspace
from tests.helpers import cases, goldcase, manifest, shell, tags, ticket, workspace, write_lines

KEY = "a key for the tests"
BODIES = [
    "The {} arrived without its {} and the {} is cracked.",
    "Could you tell me whether a {} fits beside my {} or under the {}?",
    "I was charged twice for one {}, though the {} and {} were right.",
    "Please cancel the {}. We kept the {} and gave away the {}.",
    "Why does your {} smell of {} whenever I open the {}?",
    "Nobody came to collect the {}, so it stands between a {} and a {}.",
    "Is there a cheaper {} that goes with last year's {} and {}?",
    "My {} stopped working after I dropped a {} on the {}.",
    "Thanks for the {}! Sadly both {} and {} are missing from the box.",
    "How long until the {} is back in stock, along with that {} and this {}?",
]
MARKERS = (
    "wardrobe umbrella saucepan trampoline cupboard blanket lantern cushion mattress kettle ladder curtain toaster "
    "bicycle hammock radiator teapot carpet suitcase telescope lavender freezer bookcase aquarium fireplace doormat "
    "pillow blender chimney helmet"
).split()
WORDS = [MARKERS[3 * number : 3 * number + 3] for number in range(len(BODIES))]
CASE_IDS = [Key(KEY).case_id(str(number)) for number in range(len(BODIES))]


class Killed(BaseException):
    pass


class Killer:
    """From its nth write on, a command can neither write nor start a program, not even while it unwinds."""

    countdown = None
    is_installed = False

    @classmethod
    def watch(cls, event, details):
        if cls.countdown is None:
            return
        opens_to_write = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        writes = opens_to_write or event in ("os.rename", "os.remove", "os.rmdir", "os.chmod", "subprocess.Popen")
        # The system frees the locks of a process that dies.
        if writes and not str(details[0]).endswith(("/lock", "labels.lock")):
            cls.countdown -= 1
            if cls.countdown <= 0:
                raise Killed

    @classmethod
    @contextmanager
    def after(cls, writes):
        if not cls.is_installed:
            sys.addaudithook(cls.watch)
            cls.is_installed = True
        cls.countdown = writes
        try:
            yield
        finally:
            cls.countdown = None


def start(folder):
    """A workspace with five cases, pushed, and two more clones of it."""
    tickets = [
        ticket(body.format(*WORDS[number]), str(number), intent="x", customer={"email": f"c{number}@example.org"})
        for number, body in enumerate(BODIES)
    ]
    for one, words in zip(tickets, WORDS, strict=True):
        one["messages"].append({"role": "agent", "body": f"We are sorry about the {words[2]}."})
    first = workspace(folder, tickets).rename(folder / "a")
    (first / "goldcase.yaml").write_text(
        "sources: [{path: ../tickets.jsonl, invented: true}]\n"
    )  # quicker to read than the template
    goldcase(first, "build", "--size", 5)
    shell(folder, "git", "init", "--bare", "--template=", "--initial-branch=main", "origin.git")
    shell(first, "git", "remote", "add", "origin", "../origin.git")
    shell(first, "dvc", "remote", "add", "-d", "storage", "../storage")
    goldcase(first, "push")
    for name in "bc":
        clone(folder, name)
    for site_cache in list(folder.glob("*/.goldcase/dvc")):
        shutil.rmtree(site_cache)
    return folder


def clone(folder, name):
    shell(folder, "git", "clone", "--template=", "origin.git", name)
    shell(folder / name, "git", "remote", "set-url", "origin", "../origin.git")
    goldcase(folder / name, "pull")
    return folder / name


class Team:
    def __init__(self, folder, seed):
        self.folder, self.random, self.clones = folder, Random(seed), [folder / name for name in "abc"]
        self.history, self.counts = [], Counter()
        self.leavers = self.random.sample(range(len(BODIES)), 4)
        self.labels = []
        """Those that were acknowledged."""
        self.forgotten, self.fixed = set(), set()
        """The same for tickets and words. `touched` also has those of commands that were killed."""
        self.touched, self.quoted = set(), set()

    def run(self, steps):
        actions = {
            self.label: 5,
            self.label_on_the_page: 2,
            self.fix: 4,
            self.mark_a_leak: 1,
            self.replace: 1,
            self.forget: 2,
            self.build: 2,
            self.release: 4,
            self.pull: 5,
            self.push: 5,
            self.switch_branch: 2,
            self.pull_with_git: 1,
            self.visit_an_old_version: 0.5,
            self.export: 1,
            self.lose_the_cache: 0.3,
        }
        for _ in range(steps):
            (action,) = self.random.choices(list(actions), list(actions.values()))
            action(self.random.choice(self.clones))
        self.sync()
        self.check()

    def command(self, here, *arguments, may_die=True):
        """The outcome, or None if it was killed."""
        writes = self.random.randrange(1, self.random.choice((40, 150, 300)))
        writes = writes if may_die and self.random.random() < 0.3 else None
        self.history.append(f"{here.name}: goldcase {' '.join(map(str, arguments))}")
        try:
            with Killer.after(writes):
                outcome = goldcase(here, *arguments, code=None)
        except Killed:
            outcome = None
        if outcome is None:
            gc.collect()  # closes what the dead command had open
            self.history[-1] += f" -> killed at write {writes}"
            self.counts["kills"] += 1
            return None
        self.history[-1] += f" -> {outcome.code} {outcome.err.strip()[:300]}"
        self.counts["commands"] += 1
        assert " failed" not in outcome.err and " stopped:" not in outcome.err, outcome.err
        return outcome

    def git(self, here, *arguments):
        identity = ("-c", "user.name=t", "-c", "user.email=t@localhost")
        done = subprocess.run(["git", *identity, *arguments], cwd=here, capture_output=True, text=True)
        self.history.append(f"{here.name}: git {' '.join(arguments)} -> {done.returncode}")
        return done

    def some_ticket(self, here):
        held = Workspace(here).sets.latest("golden").manifest.ever_held()
        return self.random.choice([number for number, case_id in enumerate(CASE_IDS) if case_id in held])

    def some_label(self, here):
        number = self.some_ticket(here)
        label = {"case": CASE_IDS[number], "escalation": "resolve"}
        if self.random.random() < 0.2:
            label["must_include"] = [word := self.random.choice(WORDS[number])]
            # Typing a word that is gone from the case is a new leak, and no copy of the old one.
            if word in self.touched or number in self.touched:
                del label["must_include"]
            else:
                self.quoted.add(word)
        return label, f"person{len(self.history)}"

    def label(self, here):
        label, person = self.some_label(here)
        path = write_lines(self.folder / "labels.jsonl", [label])
        outcome = self.command(here, "labels", "import", path, "--labeller", person, "--json")
        self.history[-1] += f" {label}"
        if outcome and outcome.code == 0 and outcome.json["labels"]:
            self.labels.append((label["case"], person))

    def label_on_the_page(self, here):
        label, person = self.some_label(here)
        self.history.append(f"{here.name}: {person} saves {label}")
        try:
            if Intake(Workspace(here), "golden").submit([Submission("", "label", label, [])], person).stored:
                self.labels.append((label["case"], person))
        except GoldcaseError as error:
            self.history[-1] += f" -> {error}"

    def some_word(self, here):
        number = self.some_ticket(here)
        self.touched.add(word := self.random.choice(WORDS[number]))
        return CASE_IDS[number], word

    def erase(self, here, *arguments):
        """Whether it was acknowledged. Someone whose command is killed mostly types it again."""
        outcome = self.command(here, *arguments, "--yes")
        if outcome is None and self.random.random() < 0.7:
            outcome = self.command(here, *arguments, "--yes", may_die=False)
        return outcome and (outcome.code == 0 or "not released yet" in outcome.err or "now barred" in outcome.err)

    def fix(self, here):
        case_id, word = self.some_word(here)
        is_released = any(entry.id == case_id for one in Workspace(here).sets.every_manifest() for entry in one.cases)
        if self.erase(here, "fix", case_id, word) and is_released:
            self.fixed.add(word)

    def mark_a_leak(self, here):
        case_id, word = self.some_word(here)
        path = write_lines(self.folder / "labels.jsonl", [{"type": "fix", "case": case_id, "details": {"value": word}}])
        outcome = self.command(here, "labels", "import", path, "--labeller", "reviewer", "--json")
        self.history[-1] += f" fix {case_id} {word}"
        if outcome and outcome.code == 0 and outcome.json["reviews"]:
            self.fixed.add(word)

    def replace(self, here):
        """As a better redactor would."""
        (case_id, word), opened = self.some_word(here), Workspace(here)
        self.history.append(f"{here.name}: replace {word} in {case_id}")
        draft = opened.sets.latest("golden")
        try:
            for entry in (entry for entry in draft.manifest.cases if entry.id == case_id and not draft.is_held):
                old = Documents(*opened.cases.case_and_evidence(draft, entry))
                token = old.next_token("ID")
                new = old.rewritten(lambda _, text, token=token: text.replace(word, token))
                replace_cases(opened, {case_id: new}, by="redactor", confirmed=True)
                self.fixed.add(word)
        except GoldcaseError as error:
            self.history[-1] += f" -> {error}"

    def forget(self, here):
        self.touched.add(number := self.random.choice(self.leavers))
        if self.erase(here, "forget", self.random.choice([f"c{number}@example.org", f"ticket:{number}"])):
            self.forgotten.add(number)

    def build(self, here):
        self.command(here, "build", "--size", self.random.randint(5, 8), *self.random.choice([[], [], ["--draft"]]))

    def release(self, here):
        self.command(here, "release", *self.random.choice([[], ["--yes"], ["--yes"], ["--yes"], ["--discard"]]))

    def pull(self, here):
        self.command(here, "pull")

    def push(self, here):
        self.command(here, "push")

    def lose_the_cache(self, here):
        """Once the remote has it all, since old versions are nowhere else."""
        if self.command(here, "push", may_die=False).code == 0:
            self.history.append(f"{here.name}: rm -r .dvc/cache")
            shutil.rmtree(here / ".dvc" / "cache")

    def export(self, here):
        self.command(here, "export", "-o", "cases.jsonl", may_die=False)

    def switch_branch(self, here):
        self.command(here, "status", may_die=False)
        side = f"side-{here.name}"
        if self.git(here, "branch", "--show-current").stdout.strip() != "main":
            if not self.git(here, "switch", "main").returncode and self.random.random() < 0.5:
                self.git(here, "merge", "--ff-only", side)
        elif self.git(here, "switch", side).returncode:
            self.git(here, "switch", "-c", side)

    def pull_with_git(self, here):
        self.command(here, "status", may_die=False)
        self.git(here, "pull", "--ff-only")

    def visit_an_old_version(self, here):
        self.command(here, "status", may_die=False)
        if not self.git(here, "checkout", "golden/v1.0").returncode:
            self.random.choice([self.label, self.label_on_the_page])(here)
            assert not self.git(here, "switch", "-").returncode

    def sync(self):
        """Each branch goes into the team's main, and then everyone pulls."""
        for here in self.clones:
            self.command(here, "release", "--discard", may_die=False)
            self.command(here, "push", may_die=False)  # commits its labels, whether or not it gets through
            for branch in sorted(self.git(here, "branch", "--format=%(refname:short)").stdout.split(), reverse=True):
                assert not self.git(here, "switch", branch).returncode
                self.git(here, "config", f"branch.{branch}.merge", "refs/heads/main")
                for command in ("pull", "push"):
                    self.command(here, command, may_die=False)
        for here in self.clones:
            for command in ("pull", "release --yes", "push"):
                assert self.command(here, *command.split(), may_die=False).code == 0
        for here in self.clones[:-1]:
            for command in ("pull", "release", "push"):
                assert self.command(here, *command.split(), may_die=False).code == 0

    def check(self):
        everyone = [*self.clones, clone(self.folder, "newcomer")]
        forgotten = {word for number in self.forgotten for word in WORDS[number]}
        for here in self.clones:
            assert self.command(here, "pull", may_die=False).code == 0
        for place in (*everyone, self.folder / "origin.git", self.folder / "storage"):
            # An everyday word that a label quoted stays in git's history, as the receipt says.
            assert not holds(git_objects(place), (forgotten | self.fixed) - self.quoted), place
            for path in (path for path in place.rglob("*") if path.is_file() and "objects" not in path.parts):
                if "parquet" in path.name:
                    assert not holds(b"".join(pl.read_parquet(path)["ticket"]), forgotten), path
                else:
                    assert not (left := holds(path.read_bytes(), forgotten | self.fixed)), (path, left)
        for here in everyone:
            verified = self.command(here, "verify", may_die=False)
            assert verified.code == 0, verified.out
            stored = {
                (record.case, record.by) for own in Store(Workspace(here), "golden").read().values() for record in own
            }
            assert not [one for one in self.labels if one not in stored and CASE_IDS.index(one[0]) not in self.touched]
        for version in tags(everyone[-1]):
            cases(everyone[-1], version)
        for case_id, case in cases(everyone[-1]).items():
            assert all(word in str(case["input"]) for word in set(WORDS[CASE_IDS.index(case_id)]) - self.touched)
        statuses = {entry["id"]: entry["label"]["status"] for entry in manifest(everyone[-1])["cases"]}
        assert "unlabelled" not in {statuses.get(case_id) for case_id, _ in self.labels}
        assert not any("no fixed copy" in gone["reason"] for gone in manifest(everyone[-1])["retired"])
        self.counts.update(labels=len(self.labels), fixes=len(self.fixed), erasures=len(self.forgotten))


def git_objects(place):
    if place.name == "storage":
        return b""
    return subprocess.run(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=place, capture_output=True).stdout


def holds(content, words):
    return [word for word in words if word.encode() in content]


if __name__ == "__main__":
    first, count, steps = [*map(int, sys.argv[1:]), 25][:3]
    totals = Counter()
    typer.main.get_command = cache(typer.main.get_command)  # a fifth of each command's time
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(GOLDCASE_KEY=KEY, GIT_CONFIG_GLOBAL=os.devnull, DVC_SITE_CACHE_DIR=f"{scratch}/dvc")
        (template := Path(scratch, "template")).mkdir()
        start(template)
        gc.freeze()  # each kill ends with a collection
        for seed in range(first, first + count):
            team = Team(shutil.copytree(template, Path(scratch, str(seed))), seed)
            try:
                team.run(steps)
            except Exception:
                print(f"Seed {seed} fails:", *team.history, traceback.format_exc(), sep="\n  ", flush=True)
                totals["failed"] += 1
            totals += team.counts + Counter(sequences=1)
            shutil.rmtree(team.folder)
    print(dict(totals))
    sys.exit(bool(totals["failed"]))
