"""Putting a draft together from the recorded calls, the labels so far, what staff wrote and the policy."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from goldcase.erasure.fixes import Documents
from goldcase.labelling.drafts import carrying, reading
from goldcase.labelling.drafts.proposal import Proposal
from goldcase.labelling.drafts.similar import ENOUGH_FOR_ANY_INTENT, LIKELY, Similar
from goldcase.policy.clauses import Clause
from goldcase.schemas.label import FIELDS, Label

NEIGHBOURS = 5


class Drafter:
    def __init__(self, documents: Mapping[str, Documents]) -> None:
        self._documents, self._similar = documents, Similar(documents)
        self._staff = reading.StaffWords(documents.values())
        self._labels: Mapping[str, Label] = {}
        self._items: dict[str, dict[Any, Any]] = {}

    def learn(self, labels: Mapping[str, Label]) -> None:
        if labels != self._labels:
            self._labels = labels
            self._items = {case_id: dict(carrying.items(label)) for case_id, label in labels.items()}
            self._similar.learn({case_id: set[Hashable](items) for case_id, items in self._items.items()})

    def propose(self, documents: Documents, clauses: Sequence[Clause], tools: Sequence[str]) -> Proposal:
        """`clauses` are those that may apply, the likeliest first."""
        proposal, sentences = Proposal(), self._staff.sentences(documents)
        has_calls = reading.from_calls(proposal, documents.case)
        has_learnt = self._from_similar(proposal, documents, has_calls=has_calls)
        # Words are a weak sign. Once there are labels to go by, they only say why an item is likely.
        may_guess = not has_learnt or len(self._labels) < ENOUGH_FOR_ANY_INTENT
        if may_guess and clauses and "clauses" not in proposal.label():
            proposal.add("clauses", clauses[0].id, "the policy: its words are closest to the case's")
        cited = [clause for clause in clauses if clause.id in proposal.label().get("clauses", ())]
        required = {action["tool"] for action in proposal.label().get("required_actions", ())}
        for tool in dict.fromkeys([*tools, *required]):
            sentence = reading.naming(tool, sentences)
            clause = next((one for one in cited if reading.naming(tool, one.text.splitlines())), None)
            if tool in required or (sentence and not has_learnt and not has_calls):
                for source in (sentence and reading.quoting(sentence), clause and f"the policy: {clause.id}"):
                    if source:
                        proposal.add("required_actions", {"tool": tool}, source)
        for clause in cited if may_guess else ():
            for figure in dict.fromkeys(reading.FIGURE.findall(clause.text)):
                if sentence := next((one for one in sentences if figure in reading.FIGURE.findall(one)), None):
                    proposal.add("must_include", figure, f"{reading.quoting(sentence)}, as the policy says")
        if sentences and "escalation" not in proposal.label():
            proposal.add("escalation", "resolve", "what staff did: they answered it")
        return proposal

    def _from_similar(self, proposal: Proposal, documents: Documents, *, has_calls: bool) -> bool:
        """Returns whether the labels so far say anything about the case."""
        case_id = documents.case["id"]
        chances: dict[Any, float] = self._similar.chances(case_id)
        ranked = self._similar.nearest(case_id, len(self._labels)) if chances else []
        called = {action["tool"] for action in proposal.label().get("required_actions", ())}
        for key, chance in chances.items():
            name, having = key[0], [other for other in ranked if key in self._items[other]]
            is_contradicted = has_calls and name == "required_actions" and key[1] not in called
            if (chance < LIKELY and name != "escalation") or is_contradicted:
                continue
            examples = [(self._documents[other], self._items[other][key]) for other in having[:NEIGHBOURS]]
            item = carrying.action(examples, documents) if FIELDS[name].shape == "actions" else examples[0][1]
            near = ranked[:NEIGHBOURS]
            among = len(set(near) & set(having))
            source = f"{among} of the {len(near)} most similar labelled cases" if among else "similar wording elsewhere"
            proposal.add(name, item, source)
        return bool(chances)
