"""What Python 3.9 lacks and ruff does not see. tools/matrix.sh runs the real one."""

import ast

from program import ROOT

LATER_KEYWORDS = {"zip": {"strict"}, "dataclass": {"slots", "kw_only"}, "field": {"kw_only"}}


def is_union(node):
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr)


def test_the_package_makes_no_call_that_needs_a_later_python():
    found = []
    for path in (ROOT / "python").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 9))):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                keywords = {keyword.arg for keyword in node.keywords}
                if keywords & LATER_KEYWORDS.get(node.func.id, set()) or (
                    node.func.id in ("isinstance", "cast") and any(map(is_union, node.args))
                ):
                    found.append(f"{path.name}:{node.lineno}")
    assert found == []
