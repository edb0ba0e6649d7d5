"""A 600-case build at each size, beside the plain script with each of its two redactors."""

from benchmarks.measuring import fresh, invented, measure, peer, ready_for_privacy_filter, workspace

CASES, BATCH = 600, 16


def build(name, tickets, training, *options):
    folder = workspace(name, tickets, "--training", training, *options)
    built = measure("goldcase", "build", "--size", CASES, cwd=folder)
    measure("goldcase", "clear", cwd=folder)
    return built


def _script(tickets, training, *redactor):
    folder = fresh("baseline")
    measure("sh", "-c", "git init -q && dvc init -q", cwd=folder)
    return peer("build", tickets, training, CASES, *redactor, cwd=folder)


def run(options):
    results, privacy_filter = {}, ready_for_privacy_filter(options)
    for size in options.sizes:
        data = invented(size, options.seed)
        inputs = data / "tickets.jsonl", data / "training.jsonl"
        ours, without = build("scale", *inputs), build("scale", *inputs, "--invented")
        stock, batched = _script(*inputs), _script(*inputs, BATCH, *privacy_filter)
        results[size] = {
            "goldcase": ours.figures(),
            "goldcase without Privacy Filter": without.figures(),
            "script with stock Presidio": stock.figures(),
            "script with Privacy Filter": batched.figures(),
            "times as fast as the script with": {
                "Privacy Filter": round(batched.seconds / ours.seconds, 2),
                "stock Presidio": round(stock.seconds / ours.seconds, 2),
                "stock Presidio, goldcase without Privacy Filter": round(stock.seconds / without.seconds, 2),
            },
        }
    return results
