"""Putting a run's open questions to the model: what that will cost, and then the votes."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from goldcase import files, progress
from goldcase.errors import BadInput, CheckFailed, GoldcaseError, NetworkFailed
from goldcase.evaluation.judging import prompt
from goldcase.evaluation.judging.briefs import Brief
from goldcase.evaluation.judging.cache import Vote, Votes
from goldcase.evaluation.judging.questions import Question
from goldcase.models.chat import Chat
from goldcase.schemas.run import Verdict
from goldcase.versioning.workspace import Workspace

LONGEST_REQUEST = 200_000
"""In characters, which is about 50,000 tokens."""
CHARACTERS_PER_TOKEN, TOKENS_PER_ANSWER = 3.5, 50
UNREADABLE_IN_A_ROW = 3
"""Then the question is left unanswered."""
FAILED_CASES_IN_A_ROW = 4
"""Then the fault is the endpoint's, and asking on would only cost."""


@dataclass
class Cost:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    price: float | None = None


class Panel:
    """The votes of one model on some briefs."""

    def __init__(self, workspace: Workspace, briefs: list[Brief], is_outdated: Callable[[], bool]) -> None:
        self._is_outdated = is_outdated
        self._settings, self._briefs, self._votes = workspace.settings.judge, briefs, Votes(workspace)
        self._chat = Chat(workspace.settings.model, seconds=self._settings.timeout, retries=2)
        self._turn, self._halt = threading.Lock(), threading.Event()
        self._next_slot, self._failing = 0.0, set[str]()
        self._keys = {
            question.id: files.digest(
                [prompt.INSTRUCTIONS, self._settings.options, prompt.request(brief, question)], 32
            )
            for brief in briefs
            for question in brief.questions
        }
        """By question, a fingerprint of all that is sent for it."""
        has_votes = any(self._cast(brief, question) for brief in briefs for question in brief.questions)
        self._model = self._votes.model if has_votes else None
        self._spent = Cost()
        self._problems: dict[str, GoldcaseError] = {}
        """By reply."""
        self.stopped: GoldcaseError | None = None

    def estimate(self) -> Cost:
        cost = Cost()
        for brief in self._briefs:
            for question in brief.questions:
                if (size := len(prompt.request(brief, question))) <= LONGEST_REQUEST:
                    cost.requests += (due := self._settings.votes - len(self._cast(brief, question)))
                    cost.input_tokens += round(due * (size + len(prompt.INSTRUCTIONS)) / CHARACTERS_PER_TOKEN)
                    cost.output_tokens += due * TOKENS_PER_ANSWER
        return self._priced(cost)

    @property
    def spent(self) -> Cost:
        return self._priced(self._spent)

    @property
    def problems(self) -> Counter[str]:
        """Why replies have unanswered questions, with how many replies."""
        return Counter(map(str, self._problems.values()))

    def ask(self) -> None:
        self._ask_about(self._briefs)
        # By now a passing fault has had the length of the run to pass.
        self._ask_about([one for one in self._briefs if isinstance(self._problems.get(one.reply.id), NetworkFailed)])

    def verdicts(self) -> list[Verdict]:
        """For the questions that have all their votes. A tie is a no."""
        found = []
        for brief in self._briefs:
            for question in brief.questions:
                if len(votes := self._cast(brief, question)) < self._settings.votes:
                    continue
                yes = sum(vote.met for vote in votes)
                met = 2 * yes > len(votes)
                found.append(
                    Verdict(
                        case=brief.reply.case_id,
                        item=question.text,
                        met=met,
                        id=question.id,
                        reply=brief.reply.id,
                        dimension=question.dimension,
                        yes=yes,
                        votes=len(votes),
                        reason=next(vote.reason for vote in votes if vote.met == met),
                        model=votes[0].model,
                        prompt=prompt.fingerprint(self._settings),
                    )
                )
        return found

    def _ask_about(self, briefs: list[Brief]) -> None:
        """A reply's questions go one after another, so that the endpoint can reuse what it has read."""
        with ThreadPoolExecutor(self._settings.workers) as pool:
            try:
                futures = [pool.submit(self._judge, brief) for brief in briefs]
                for future in progress.track(as_completed(futures), "Judging", len(futures)):
                    future.result()
            except BaseException:
                self._halt.set()
                raise

    def _judge(self, brief: Brief) -> None:
        self._problems.pop(brief.reply.id, None)
        try:
            for question in brief.questions:
                if not self._collect_votes(brief, question):
                    self._note(brief, CheckFailed("The model's answers were neither yes nor no."))
        except GoldcaseError as problem:
            self._note(brief, problem)

    def _collect_votes(self, brief: Brief, question: Question) -> bool:
        """False if the model talks nonsense."""
        request, unreadable = prompt.request(brief, question), 0
        if len(request) > LONGEST_REQUEST:
            self._problems[brief.reply.id] = CheckFailed(f"The case has over {LONGEST_REQUEST:,} characters.")
            return True
        while len(self._cast(brief, question)) < self._settings.votes and self._wait_for_slot():
            completion = self._chat.ask(prompt.INSTRUCTIONS, request, self._settings.options)
            with self._turn:
                self._spent.requests += 1
                self._spent.input_tokens += completion.input_tokens
                self._spent.output_tokens += completion.output_tokens
            if (answer := prompt.read_answer(completion.content)) is None:
                if (unreadable := unreadable + 1) == UNREADABLE_IN_A_ROW:
                    return False
                continue
            unreadable = 0
            self._count(
                brief, Vote(request=self._keys[question.id], model=completion.model, met=answer[0], reason=answer[1])
            )
        return True

    def _count(self, brief: Brief, vote: Vote) -> None:
        self._votes.add(brief.reply.case_id, vote)
        with self._turn:
            self._failing.clear()
            self._model = self._model or vote.model
        if vote.model != self._model:
            raise BadInput(
                f"`model.name` was answered by {self._model}, and now by {vote.model}. Verdicts of two models are not "
                "mixed: name one exact model, or run this again to judge all with the new one."
            )

    def _note(self, brief: Brief, problem: GoldcaseError) -> None:
        with self._turn:
            self._problems[brief.reply.id] = problem
            self._failing.add(brief.reply.case_id)
            # One case that is too long or puzzles the model says little while others have been answered.
            is_general = isinstance(problem, NetworkFailed) or not self._model
            if isinstance(problem, BadInput) or len(self._failing) >= FAILED_CASES_IN_A_ROW * (1 if is_general else 5):
                self.stopped = self.stopped or problem
                self._halt.set()

    def _wait_for_slot(self) -> bool:
        """False once the work has been stopped."""
        with self._turn:
            slot = max(self._next_slot, now := time.monotonic())
            self._next_slot = slot + (60 / rate if (rate := self._settings.requests_per_minute) else 0)
        return not self._halt.wait(slot - now) and not self._is_outdated()

    def _cast(self, brief: Brief, question: Question) -> list[Vote]:
        return self._votes.on(brief.reply.case_id, self._keys[question.id])[: self._settings.votes]

    def _priced(self, cost: Cost) -> Cost:
        if (price := self._settings.input_price) is not None:
            cost.price = (cost.input_tokens * price + cost.output_tokens * self._settings.output_price) / 1e6
        return cost
