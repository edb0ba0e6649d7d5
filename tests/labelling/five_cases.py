def case_with(folder, word):
    return next(path.stem for path in folder.glob("sets/golden/cases/*") if word in path.read_text())


def label(folder, escalation="resolve", **fields):
    return {"case": case_with(folder, "lamp"), "escalation": escalation, "clauses": ["returns"], **fields}
