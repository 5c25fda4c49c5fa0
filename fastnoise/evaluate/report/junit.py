"""A gate's result as JUnit XML, which CI services show as tests."""

import re
from xml.etree import ElementTree

from fastnoise.evaluate.gate.checks import GateResult

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_junit(gate: GateResult | None) -> str:
    if gate is None:
        return _suite([("", "gate", "skipped", "No limit or baseline was given.")], [])
    cases = [(it.system, it.name, "" if it.passed else "failure", it.message) for it in gate.checks]
    return _suite(cases, gate.notes)


def crash_as_junit(message: str) -> str:
    return _suite([("", "the evaluation runs to its end", "error", message)], [])


def _suite(cases: list[tuple[str, str, str, str]], notes: list[str]) -> str:
    """Each case is a system, a name, the tag of what went wrong or "", and a message."""
    tags = [tag for _, _, tag, _ in cases]
    totals = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    counts = {"tests": str(len(cases))} | {name: str(tags.count(it)) for name, it in totals.items()}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", {"name": "fastnoise", **counts})
    for system, name, tag, message in cases:
        case = ElementTree.SubElement(suite, "testcase", classname=system or "gate", name=name)
        attributes = {"message": message} if tag else {}
        ElementTree.SubElement(case, tag or "system-out", attributes).text = message
    if notes:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(notes)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, "unicode")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{_NOT_IN_XML.sub(chr(0xFFFD), text)}\n'
