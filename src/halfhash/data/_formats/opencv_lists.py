"""Parse a FileStorage file's long list, where OpenCV would count from the start to each item."""

import math
import re
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from halfhash._extras import require

# A root's number, and then a name or a number for each map or sequence on the way.
Place = tuple[int | str, ...]

_XML_WORD = re.compile(r'"[^"]*"|\S+')
_CONSTANTS = {".Inf": math.inf, "-.Inf": -math.inf, ".Nan": math.nan, "true": 1, "false": 0}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def parse_list(text: str, place: Place) -> list[Any]:
    """Return the list, or an empty one if it is in a dialect that only OpenCV reads, as base64."""
    yaml = require("yaml")
    with suppress(yaml.YAMLError, ElementTree.ParseError, LookupError, TypeError):
        if text.lstrip().startswith("<"):
            return _from_xml(_find_in_xml(ElementTree.fromstring(text.lstrip()), place[1:]))
        # JSON is YAML too. OpenCV's directive, "%YAML:1.0", is not.
        roots = yaml.compose_all(re.sub(r"(?m)^%YAML.*", "", text), yaml.CBaseLoader)
        items = _from_yaml(_find_in_yaml(list(roots), place))
        return items if isinstance(items, list) else []
    return []


def _find_in_xml(element: Any, place: Place) -> Any:
    for step in place:
        element = element[step] if isinstance(step, int) else {e.tag: e for e in element}[step]
    return element


def _find_in_yaml(roots: list[Any], place: Place) -> Any:
    children = roots
    for step in place:
        node = children[step] if isinstance(step, int) else {k.value: v for k, v in children}[step]
        children = node.value
    return node


def _from_xml(element: Any) -> list[Any]:
    if len(element):
        return [row[0] if len(row) == 1 else row for row in map(_from_xml, element)]
    words = _XML_WORD.findall(element.text or "")
    return [word[1:-1] if word[0] == '"' else _scalar(word) for word in words]


def _from_yaml(node: Any) -> Any:
    if node.id == "mapping":
        raise TypeError
    if node.id == "sequence":
        return [_from_yaml(item) for item in node.value]
    return node.value if node.style else _scalar(node.value)


def _scalar(word: str) -> int | float | str:
    if not _NUMBER.fullmatch(word):
        return _CONSTANTS.get(word, word)
    return int(word) if word.lstrip("-+").isdigit() else float(word)
