"""What raw text holds besides its words: tags, entities, links, and the breaks that a typesetter made.

No pattern goes back over text that it has given up on, so the time is linear whatever the input.
"""

import html
import re

from lda_cli.corpus.chunks import LINE_BREAK

# Documents are a line each here, and no match may run from one into the next.
TAG = re.compile(r"""(?ix)<(?:
      (script|style)\b[^<\n]*+(?:<(?!/?\1)[^<\n]*+)*+</\1\s?>     # with what they hold, which is not text
    | !--(?:(?!<!--|-->).)*+-->
    | !\[CDATA\[
    | [!?][a-z][^<>\n]*+>
    | /?[a-z][\w:.-]*+ [ \t\r]*+ /?>
    # An attribute with a value must come first, or this would take the middle of: x <y and z> 3
    | (?: [a-z][\w:.-]*+ [ \t\r]++ [\w:.-]++ [ \t]*+ = | (?:td|th|hr|input|option)[ ] ) (?:"[^"<\n]*+"|[^<>\n])*+ >
)""")
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*+m")  # in pasted logs, where its letter would join the next word
BROKEN_WORD = re.compile(rf"[-\u2010\xad](?<=[^\W\d_].)[ \t]*+{LINE_BREAK}[ \t{LINE_BREAK}]*+(?=([^\W\d_]))")
ENTITY = re.compile(r"&(?:amp;)?#?[a-zA-Z0-9]{2,32};")
# The end of a domain must be in lower case, since people leave out the space after a full stop.
LINK = re.compile(r"""(?ax)
      (?<![a-zA-Z]) (?i: [a-z]{3,6}:// | www\. | mailto: | doi: ) [!-~\xc0-\u052f]*+
    | (?<![\w.+-]) [\w.+-]++ @ \w[\w-]*+ (?:\.[\w-]++)++                             # an address
    | (?<![\w.-]) (?:[\w-]++\.)++ (?: (?:com|org|net|edu|gov)/ | [a-z]{2}/[!-~]{3} ) [!-~]*+
    | \. (?<=\w.) (?:com|org|net|edu|gov|co(?=\.))\b (?:\.[a-z]{2}\b)?               # Amazon.com keeps its name
    | (?<!\w) @ [\w\xc0-\u052f]++                                                    # a handle
""")


def without_tags(lines: str) -> str:
    """Also mends broken words. Both can span spaces, so this comes before any splitting."""
    if "<" in lines:
        lines = TAG.sub(" ", lines)
    if "&" in lines and "&lt;" in lines:  # feeds escape their markup
        lines = TAG.sub(" ", lines.replace("&lt;", "<").replace("&gt;", ">"))
    if "\x1b" in lines:
        lines = COLOUR_CODE.sub("", lines)
    if LINE_BREAK in lines:
        lines = BROKEN_WORD.sub(lambda found: found[0] if found[1].isupper() else "", lines)
    return lines


def without_links(term: str) -> str:
    """Also decodes entities. Both lie between two spaces, so this runs once for each distinct term."""
    if "&" in term:  # text is often escaped twice
        term = ENTITY.sub(lambda found: html.unescape(html.unescape(found[0])), term)
    return LINK.sub("|", term)
