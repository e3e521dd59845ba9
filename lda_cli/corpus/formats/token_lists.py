"""A list of tokens that was saved as text, as Python, NumPy, JSON or R print one."""

import ast
import json
import re

from lda_cli.corpus.chunks import join_tokens

TOKEN = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
TOKENS = rf"\s*(?:(?:{TOKEN.pattern}),?\s*)*+"
TOKEN_LIST = re.compile(
    rf"""\s*(?: \[{TOKENS}\] | \{{{TOKENS}\}} | \((?:{TOKEN.pattern}),{TOKENS}\)  # a list, a set or a tuple
              | c\({TOKENS}\) | character\(0\) )\s*                             # R's""",
    re.VERBOSE,
)
ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\U000[0-9a-fA-F]{5}|\\['"\\nrt]""")


def _unescape(found: re.Match[str]) -> str:
    if found[0][1] == "u":  # JSON writes a character past U+FFFF as two of these
        return json.loads(f'"{found[0]}"').encode(errors="replace").decode()
    return ast.literal_eval(f'"{found[0]}"').encode(errors="replace").decode()


def is_token_list(text: str) -> bool:
    return TOKEN_LIST.fullmatch(text) is not None


def unlisted(text: str) -> str:
    """The tokens of a printed list. Any other text is returned as it is."""
    if not is_token_list(text):
        return text
    return join_tokens([ESCAPE.sub(_unescape, token[1:-1]) for token in TOKEN.findall(text)])


def all_unlisted(texts: list[str]) -> list[str]:
    return list(map(unlisted, texts)) if any(map(TOKEN_LIST.fullmatch, texts)) else texts
