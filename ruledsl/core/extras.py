"""Features that need packages which are not installed by default."""

from importlib.util import find_spec

from ruledsl.core.diagnostics import NOWHERE, Span, fault


def require_extra(extra: str, *packages: str, span: Span = NOWHERE) -> None:
    if missing := [package for package in packages if find_spec(package) is None]:
        hint = f'in the folder of ruledsl\'s source, run: pip install ".[{extra}]"'
        raise fault("missing-extra", f"this needs the package {' and '.join(missing)}", span, hint)
