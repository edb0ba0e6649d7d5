"""python stand_ins.py HARNESS FILE. Runs an exported task or test file with an agent that echoes and a judge that
agrees, and writes what happened to seen.json. It runs in the harnesses' environment, which has no goldcase."""

import json
import runpy
import sys
from pathlib import Path


def inspect(file):
    import inspect_ai
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    def model(answer):
        def respond(messages, *_):
            output = ModelOutput.from_content("mockllm", answer(messages[-1].text))
            output.usage = ModelUsage()  # or Inspect downloads a tokenizer to count with
            return output

        return get_model("mockllm/model", custom_outputs=respond, memoize=False)

    (log,) = inspect_ai.eval(
        file, model=model(str), model_roles={"grader": model(lambda _: "GRADE: C")}, display="none"
    )
    if log.status != "success":
        raise SystemExit(log.error.traceback)
    return [
        {
            "id": sample.id,
            "reply": sample.output.completion,
            "facts": bool(sample.scores["facts"].value),
            "agreed": sum(sample.scores["rubric"].metadata.values()) if "rubric" in sample.scores else 0,
        }
        for sample in log.samples
    ]


def deepeval(file):
    from deepeval.models import DeepEvalBaseLLM

    class Judge(DeepEvalBaseLLM):
        def load_model(self):
            return self

        def get_model_name(self):
            return "stand-in"

        def generate(self, prompt, schema=None):
            seen[-1]["agreed"] += 1
            return json.dumps({"score": 1, "reason": "A stand-in agrees."})

        async def a_generate(self, prompt, schema=None):
            return self.generate(prompt)

    def echo(email, context):
        seen[-1]["reply"] = email
        return email

    seen = []
    test = runpy.run_path(file)["test_case"]
    test.__globals__.update(answer=echo, JUDGE=Judge())
    for golden in test.__globals__["dataset"].goldens:
        seen.append({"id": golden.name, "facts": True, "agreed": 0})
        try:
            test(golden)
        except AssertionError:
            seen[-1]["facts"] = False
    return seen


if __name__ == "__main__":
    run = {"inspect": inspect, "deepeval": deepeval}[sys.argv[1]]
    Path("seen.json").write_text(json.dumps(run(sys.argv[2])))
