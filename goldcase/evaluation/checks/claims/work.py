"""What the agent has really done, and which of its tools a statement tells of."""

from functools import cached_property

from goldcase.evaluation.checks.toolbox import Meaning, words_of
from goldcase.evaluation.checks.trial import Trial
from goldcase.evaluation.wording.sentences import overlap, stems
from goldcase.evaluation.wording.statements import Statement
from goldcase.evaluation.wording.verbs import ADD, CARRY_OUT, CHANGE, GRANT, PAPERWORK, REFER, REMOVE, VAGUE
from goldcase.schemas.documents import strings
from goldcase.schemas.run import Call
from goldcase.schemas.tools import ESCALATE, SEND_MAIL

_HANDOVER = Call(tool=ESCALATE)


class Work:
    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self.done = [*trial.writes, _HANDOVER] if trial.escalated or trial.attempt.route else trial.writes

    @cached_property
    def tools(self) -> list[Meaning]:
        """Those in the settings, and any other that the label, the case or the run names."""
        trial = self._trial
        named = [action.tool for expected in trial.expectations for action in expected.actions()]
        names = [*named, *(call.tool for call in trial.calls), *trial.case.fixtures]
        return [one for one in trial.tools.meanings(names) if one.name != SEND_MAIL]

    @cached_property
    def used(self) -> list[Meaning]:
        names = {call.tool for call in self.done}
        return [tool for tool in self.tools if tool.name in names]

    @cached_property
    def changes(self) -> list[Meaning]:
        """The used tools that do more than pass the case on."""
        return [tool for tool in self.used if not tool.passes_on]

    def calls_of(self, tools: list[Meaning]) -> list[Call]:
        return [call for call in self.done if any(call.tool == tool.name for tool in tools)]

    def words_of(self, tool: Meaning) -> frozenset[str]:
        """The stems in its name, and in the arguments and results of its calls."""
        texts = strings([[call.args, call.data] for call in self.calls_of([tool])])
        return stems(word for text in texts for word in words_of(text)) | tool.objects | tool.deeds

    def told_of(self, statement: Statement) -> list[Meaning]:
        """`Your bags have been changed` tells of update_reservation_bags, and not of update_reservation_flights."""
        told = (tool for tool in self.tools if _tells_of(statement, tool))
        tools = [tool for tool in told if tool.name == ESCALATE or self._trial.tools.writes(tool.name)]
        fit = {tool: overlap(stems(statement.words), tool.objects) for tool in tools} if len(tools) > 1 else {}
        return [one for one in tools if not any(fit[other] > fit[one] and other.verbs == one.verbs for other in fit)]

    def behind(self, statement: Statement, tools: list[Meaning]) -> list[Meaning]:
        """Those of the tools that were used, and whose use makes the statement true."""
        if any(tool.name == ESCALATE for tool in tools):
            tools = [*tools, *(tool for tool in self.used if tool.passes_on)]
        return [
            tool
            for tool in tools
            if tool in self.used and (not tool.only_asks or statement.verb in (tool.verbs | VAGUE) - GRANT)
        ]


def fits_verb(statement: Statement, tool: Meaning) -> bool:
    """To add or remove something is one way to change it."""
    return statement.verb in tool.verbs or (statement.verb in ADD | REMOVE and tool.is_one_of(CHANGE))


def _tells_of(statement: Statement, tool: Meaning) -> bool:
    verb, head = statement.verb, stems(statement.head)
    if tool.name == ESCALATE:
        is_handover = verb in REFER and "to" in statement.words and bool(stems(statement.words) & tool.objects)
        return verb in tool.deeds or is_handover or (verb in REFER - VAGUE and bool(head & tool.objects))
    if verb in tool.deeds:
        # Prices and dates get updated too, so a bare `updated` must be the agent's own work or name the tool's object.
        names_object = not head or bool(overlap(stems(statement.words), tool.objects))
        return verb not in CHANGE or statement.form == "own" or names_object
    if head & PAPERWORK - tool.objects and verb not in CARRY_OUT:
        return False  # to send the refund policy is not to refund
    if verb in VAGUE and head & tool.deeds:
        return True
    about = stems(statement.words) if tool.only_asks else head
    return fits_verb(statement, tool) and bool(overlap(about, tool.objects))
