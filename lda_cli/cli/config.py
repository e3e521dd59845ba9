"""YAML config files, whose keys are a command's long options."""

import os
from pathlib import Path
from typing import Any

import click
import yaml

from lda_cli.cli.types import Beta, Listed, NameOrPath, Seeds
from lda_cli.corpus.stop_lists import is_language
from lda_cli.corpus.yaml_nodes import lists_in, parse
from lda_cli.errors import UsageError, suggest
from lda_cli.settings import TRAINING_GROUPS
from lda_cli.settings.kinds import is_off


def _parameters(command: click.Command) -> dict[str, click.Parameter]:
    named = {max(parameter.opts, key=len).lstrip("-").replace("-", "_"): parameter for parameter in command.params}
    if "sources" in named:
        named["corpus"] = named["sources"]
    return {name: parameter for name, parameter in named.items() if name != "config"}


def _beside(config: Path, text: str, kind: object) -> str:
    """Relative paths start at the config file."""
    if isinstance(kind, Beta):
        is_path = kind.convert(text, None, None) == text != "auto"
    elif isinstance(kind, NameOrPath):
        is_path = not is_language(text)
    else:
        is_path = isinstance(kind, click.Path) and text != "-"
    return str(config.resolve().parent / os.path.expanduser(text)) if is_path else text  # noqa: PTH111


def _value(config: Path, node: yaml.Node, parameter: click.Parameter) -> Any:
    if isinstance(parameter.type, Seeds) and isinstance(node, yaml.MappingNode):
        return [(name, words) for name, words, _ in lists_in(node, str(config))]
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    many = parameter.multiple or parameter.nargs == -1
    if not all(isinstance(item, yaml.ScalarNode) for item in items):
        raise click.BadParameter("expected a plain value.")
    if isinstance(node, yaml.SequenceNode) and not many and not isinstance(parameter.type, Listed):
        raise click.BadParameter("expected one value, not a list.")
    texts = [item.value.strip() for item in items]
    takes_off = any(parameter.name in group.declared() for group in TRAINING_GROUPS)
    texts = [text if takes_off and is_off(text) else _beside(config, text, parameter.type) for text in texts]
    for text in texts if many else [",".join(texts)]:
        if not (takes_off and is_off(text)):
            parameter.type.convert(text, None, None)
    return texts if many else ",".join(texts)


def load_config(path: Path, context: click.Context) -> dict[str, Any]:
    if (root := parse(path)) is None or root.value == "":
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise UsageError(f"{path}, line {root.start_mark.line + 1}: expected lines of 'option: value'.")
    parameters = _parameters(context.command)
    seen = set()
    defaults = {}
    for key, node in root.value:
        name = str(key.value).lower().replace("-", "_").lstrip("_")
        where = f"{path}, line {key.start_mark.line + 1}"
        if name not in parameters:
            nearest = " Did you mean 'topics'?" if name == "k" and "topics" in parameters else suggest(name, parameters)
            raise UsageError(f"{where}: unknown key '{key.value}' for lda {context.info_name}.{nearest}")
        if name in seen:
            raise UsageError(f"{where}: the key '{key.value}' is repeated.")
        seen.add(name)
        if isinstance(node, yaml.ScalarNode) and not node.style and node.value.lower() in ("", "~", "null"):
            continue
        try:
            defaults[str(parameters[name].name)] = _value(path, node, parameters[name])
        except click.BadParameter as error:
            raise UsageError(f"{where}: bad value for '{key.value}': {error.message}") from None
    return defaults
