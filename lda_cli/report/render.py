"""Filling in a template, with all that the page needs inside it."""

import functools
import json
import re
from pathlib import Path
from typing import Any

lazy import jinja2

from lda_cli import __version__
from lda_cli.errors import import_extra
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.progress import plural

PAGE = Path(__file__).parent / "page"
COMPACT: dict[str, Any] = {"separators": (",", ":"), "ensure_ascii": False}
IMPORT = re.compile(r'^import (\{[^}]*\}) from "(.*)";', re.MULTILINE)
EXPORT = re.compile(r"^export ((?:function|const) (\w+))", re.MULTILINE)


def rounded(values: Array) -> list[float]:
    return [float(f"{value:.4g}") for value in values.tolist()]


@functools.cache
def charting_script() -> str:
    return import_extra("plotly.offline", "report").get_plotlyjs()


def weight_of(data: object) -> int:
    """Nearly the bytes of a page with this data."""
    return len(charting_script()) + len(json.dumps(data, **COMPACT).encode())


def _linked(entry: Path) -> str:
    """A module and all that it imports, as one script, since a page cannot import from within itself."""
    scopes: dict[Path, str] = {}

    def name_of(path: Path) -> str:
        name = f'modules["{path.relative_to(entry.parent).as_posix()}"]'
        if path not in scopes:
            source = path.read_text("utf-8")
            body = IMPORT.sub(
                lambda found: f"const {found[1]} = {name_of((path.parent / found[2]).resolve())};", source
            )
            exported = ", ".join(found[2] for found in EXPORT.finditer(body))
            body = EXPORT.sub(r"\1", body)
            scopes[path] = f"{name} = (() => {{\n{body}return {{ {exported} }};\n}})();\n"
        return name

    name_of(entry)
    return '"use strict";\nconst modules = {};\n' + "".join(scopes.values())


def render(name: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = COMPACT
    script = _linked((PAGE / f"{name}.js").resolve())
    template = environment.get_template(f"{name}.html")
    return template.render(values, charting=charting_script(), script=script, plural=plural, version=__version__)
