"""A 600-case build beside the baseline script, at each size."""

from benchmarks.measuring import fresh, invented, measure, peer, workspace


def run(options):
    results = {}
    for size in options.sizes:
        data = invented(size, options.seed)
        folder = workspace(
            f"scale-{size}", data / "tickets.jsonl", "--training", data / "training.jsonl", "--policy", data / "policy"
        )
        ours = measure("goldcase", "build", "--size", 600, cwd=folder)
        theirs = fresh("baseline")
        measure("sh", "-c", "git init -q && dvc init -q", cwd=theirs)
        baseline = peer("build", data / "tickets.jsonl", data / "training.jsonl", 600, cwd=theirs)
        results[size] = {
            "goldcase": ours.figures(),
            "baseline": baseline.figures(),
            "times as fast": round(baseline.seconds / ours.seconds, 2),
        }
    without = workspace(
        "scale-without-intents", data / "tickets.jsonl", "--training", data / "training.jsonl", "--map", "intent="
    )
    results[size]["without intents"] = measure("goldcase", "build", "--size", 600, cwd=without).figures()
    return results
