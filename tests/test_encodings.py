import ast

from tests.helpers import CHECKOUT


def relies_on_the_locale(call):
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    keywords = {keyword.arg for keyword in call.keywords}
    literals = [argument.value for argument in call.args if isinstance(argument, ast.Constant)]
    opens_text = name in ("open", "fdopen") and any(mode in ("r", "w", "a", "x") for mode in literals)
    uses_text = (name, len(call.args)) in (("read_text", 0), ("write_text", 1)) or opens_text
    return (uses_text or (name in ("run", "Popen") and "text" in keywords)) and "encoding" not in keywords


def test_text_is_never_read_in_the_machines_own_encoding():
    """On Windows that is not UTF-8."""
    assert not [
        f"{path.name}:{node.lineno}"
        for path in (CHECKOUT / "goldcase").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and relies_on_the_locale(node)
    ]
