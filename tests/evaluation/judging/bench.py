"""24 labelled cases, each of which leaves three questions open, and a judge that dislikes blame."""

import json

from tests.helpers import goldcase, manifest, read_lines, write_lines

KIND, RUDE = "Sorry about that.", "That is your own fault."


def fair(request):
    evidence, _, question = request.partition("\n\nQuestion: ")
    is_bad = "no blame" in question and "your own fault" in json.loads(evidence)["reply"]
    return json.dumps({"reason": "It blames them." if is_bad else "Fine.", "answer": "no" if is_bad else "yes"})


class Bench:
    def __init__(self, folder, model):
        self.folder, self.model = folder, model
        self.ids = sorted(entry["id"] for entry in manifest(folder)["cases"])
        model.content = fair
        model.serve(folder)
        self._settings = (folder / "goldcase.yaml").read_text()
        self.configure()

    def configure(self, **judge):
        (self.folder / "goldcase.yaml").write_text(f"{self._settings}judge: {json.dumps({'votes': 1} | judge)}\n")

    def write_run(self, name, *first, repeats=1):
        """The first cases get the given replies or attempts, and the others a kind word."""
        given = [one if isinstance(one, dict) else {"reply": one} for one in [*first, *[KIND] * len(self.ids)]]
        lines = [{"case": case_id, **one} for case_id, one in zip(self.ids, given, strict=False)]
        write_lines(self.folder / f"{name}.jsonl", [one | {"repeat": n} for n in range(repeats) for one in lines])

    def do(self, *arguments, code=0):
        return goldcase(self.folder, *arguments, code=code)

    def judge(self, name, *options, code=0):
        return self.do("judge", f"{name}.jsonl", "-o", f"{name}.verdicts", *options, code=code)

    def verdicts(self, name):
        return read_lines(self.folder / f"{name}.verdicts")

    def score(self, name):
        return self.do("score", f"{name}.jsonl", "--verdicts", f"{name}.verdicts", "--json").json

    def sent(self):
        return [request["messages"][-1]["content"] for _, request in self.model.requests]
