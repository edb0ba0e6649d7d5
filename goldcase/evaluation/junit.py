"""A gate's decision as JUnit XML, which CI systems show as tests."""

import re
from pathlib import Path
from xml.etree import ElementTree

from goldcase import files
from goldcase.evaluation.gate import Decision, Failure
from goldcase.evaluation.scoring import refuse_to_replace_a_run


def write(report: Decision, path: Path) -> None:
    refuse_to_replace_a_run(path)
    tests: dict[tuple[str, str], list[Failure]] = {(case["intent"], case["id"]): [] for case in report.cases}
    for failure in report.failures:
        tests.setdefault((failure.intent, failure.case or failure.rule), []).append(failure)
    counts = {"tests": str(len(tests)), "failures": str(sum(map(bool, tests.values())))}
    suite = ElementTree.Element("testsuite", {"name": f"goldcase {report.candidate}", **counts})
    for (intent, name), failures in tests.items():
        test = ElementTree.SubElement(suite, "testcase", classname=intent, name=name)
        if failures:
            ElementTree.SubElement(test, "failure", message="; ".join(f"{one.rule}: {one.detail}" for one in failures))
    # XML has no way to write these characters.
    files.write(path, re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "", ElementTree.tostring(suite, "unicode")))
