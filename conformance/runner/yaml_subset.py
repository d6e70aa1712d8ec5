"""The YAML subset of suite files: PyYAML's parser, with JSON's scalars and none of YAML's extras."""

import re

import yaml

from .errors import Abort
from .shapes import Json, Object

MAX_DEPTH = 128

_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_KEYWORDS = {"null": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_PLAIN_KEY = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*")
_YAML_ONLY_NUMBER = re.compile(r"[+-]?\.(?:inf|nan)|[+-]?0[xo][0-9a-f]+|[0-9]{4}-[0-9]{2}-[0-9]{2}", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(?:u(d[89ab]..)\\u(d[c-f]..)|.)", re.IGNORECASE)
_DOUBLE_QUOTED = re.compile(r"""'[^'\n]*'|("(?:[^"\\\n]|\\.)*")""")
# libyaml refuses these or takes them for line breaks; in a suite they are ordinary text.
_UNPRINTABLE = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def _join_surrogates(escape: re.Match[str]) -> str:
    if escape[1]:
        return bytes.fromhex(escape[1] + escape[2]).decode("utf-16-be").encode("unicode-escape").decode()
    if escape[0][1] not in '"\\/bfnrtu':
        raise Abort("yaml.invalidScalar", f"unknown escape {escape[0]}")
    return escape[0]


def _respell(quoted: re.Match[str]) -> str:
    """Turns a JSON string into the YAML string with the same value."""
    if not quoted[1]:
        return quoted[0]
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", _ESCAPE.sub(_join_surrogates, quoted[1]))


def _scalar(event: Json) -> Json:
    value = event.value
    if event.style:
        if event.style in "|>":
            raise Abort("yaml.unsupportedFeature", "block scalars are not allowed")
        return value
    if value in _KEYWORDS:
        return _KEYWORDS[value]
    if number := _NUMBER.fullmatch(value):
        return float(value) if number[1] or number[2] else int(value)
    if not value or _YAML_ONLY_NUMBER.fullmatch(value):
        raise Abort("yaml.invalidScalar", f"{value!r} must be quoted")
    return value


def _key(event: Json) -> str:
    if type(event) is not yaml.ScalarEvent or event.anchor or event.tag:
        raise Abort("yaml.unsupportedFeature", "a key must be a simple scalar")
    if not event.style and not _PLAIN_KEY.fullmatch(event.value):
        raise Abort("yaml.unsupportedFeature", f"the key {event.value!r} must be quoted")
    return str(event.value)


def _node(parser: Json, event: Json, depth: int) -> Json:
    kind = type(event)
    if kind is yaml.AliasEvent or event.anchor or event.tag:
        raise Abort("yaml.unsupportedFeature", "anchors, aliases and tags are not allowed")
    if kind is yaml.ScalarEvent:
        result, last = _scalar(event), event
    elif depth == MAX_DEPTH:
        raise Abort("yaml.limitExceeded", f"nested more than {MAX_DEPTH} deep")
    elif kind is yaml.SequenceStartEvent:
        result = []
        while type(last := parser.get_event()) is not yaml.SequenceEndEvent:
            result.append(_node(parser, last, depth + 1))
    else:
        result = {}
        while type(last := parser.get_event()) is not yaml.MappingEndEvent:
            key = _key(last)
            if key in result:
                raise Abort("yaml.duplicateKey", f"the key {key!r} is repeated")
            result[key] = _node(parser, parser.get_event(), depth + 1)
    if kind is yaml.ScalarEvent or event.flow_style:
        if event.start_mark.line != last.end_mark.line:
            raise Abort("yaml.unsupportedFeature", "a scalar or flow collection must fit on one line")
    elif event.start_mark.column % 2:
        raise Abort("yaml.syntax", "indent by two spaces a level")
    return result


def load_mapping(source: str) -> Object:
    """Parses one document whose root is a mapping."""
    if "\\" in source or _UNPRINTABLE.search(source):
        source = _DOUBLE_QUOTED.sub(_respell, source)
    try:
        parser: Json = _Parser(source)
        parser.get_event()
        document = parser.get_event()
        if type(document) is not yaml.DocumentStartEvent or not parser.check_event(yaml.MappingStartEvent):
            raise Abort("yaml.syntax", "the root must be a mapping")
        root: Object = _node(parser, parser.get_event(), 0)
        if document.explicit or parser.get_event().explicit or not parser.check_event(yaml.StreamEndEvent):
            raise Abort("yaml.unsupportedFeature", "directives and document markers are not allowed")
        return root
    except (yaml.YAMLError, ValueError) as error:
        raise Abort("yaml.syntax", " ".join(str(error).split())) from error
