"""Finds the names that C files keep to themselves, and renames them so that the files can be compiled as one.

It reads tokens, not a preprocessed tree, so it sees every platform's branch and needs no compiler.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

TOKEN = re.compile(r"""//[^\n]* | /\*.*?\*/ | \\\n | \#[ ]*include[^\n]* | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
                       | \.?\d(?:[eEpP][+-]|[\w.])* | \w+ | \.\.\. | -> | \#\# | \n | \S""", re.DOTALL | re.VERBOSE)
STACKED_MACRO = re.compile(r'(#pragma (?:push|pop)_macro\(")(\w+)')
PREFIXES = ("ges_", "GES_")
TAGS = ("struct", "union", "enum")
NOT_DECLARED = re.compile(r"_.*|void|char|short|int|long|float|double|signed|unsigned|const|static_assert")


@dataclass(frozen=True)
class Token:
    text: str
    start: int


@dataclass
class Macro:
    name: str
    parameters: list[str]
    body: list[str]

    def needs_spelling(self) -> bool:
        """Whether an argument is pasted, quoted or used as a member, so that it need not be what it seems to name."""
        return any(word in ("#", "##", "offsetof") or (word in (".", "->") and following in self.parameters)
                   for word, following in zip(self.body, self.body[1:]))

    def pasted_names(self) -> Iterator[str]:
        """A regular expression for each name that it pastes together."""
        for chain in re.findall(r"\w+(?: ## \w+)+", " ".join(self.body)):
            yield "".join(r"\w+" if piece in self.parameters else piece for piece in chain.split(" ## "))


@dataclass(eq=False)
class Source:
    """A C file or header. `sees` holds itself and all that it includes, directly or not."""
    name: str
    text: str
    is_public: bool = False
    sees: set["Source"] = field(default_factory=set)
    aliases: dict[str, str] = field(default_factory=dict)
    exported: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.code: list[Token] = []
        self.directives: list[list[Token]] = []
        line: list[Token] = []
        for found in TOKEN.finditer(self.text + "\n"):
            if found[0] == "\n":
                if line and line[0].text.startswith("#"):
                    self.directives.append(line)
                else:
                    self.code += line
                line = []
            elif not found[0].startswith(("//", "/*", "\\")):
                line.append(Token(found[0], found.start()))
        self.words = {token.text for tokens in (self.code, *self.directives) for token in tokens}
        self.macros = [read_macro(line[2:]) for line in self.directives if len(line) > 2 and line[1].text == "define"]


def read_macro(tokens: list[Token]) -> Macro:
    name, *rest = spelled(tokens)
    if rest[:1] == ["("] and tokens[1].start == tokens[0].start + len(name):
        return Macro(name, rest[1:rest.index(")")], rest[rest.index(")") + 1:])
    return Macro(name, [], rest)


def spelled(tokens: list[Token]) -> list[str]:
    return [token.text for token in tokens]


def in_context(tokens: list[Token]) -> Iterator[tuple[Token, list[str], list[str], list[str]]]:
    """Each token, two before it, two after it, and the open brackets. A keyword names the bracket after it."""
    words = ["", "", *spelled(tokens), "", ""]
    brackets: list[str] = []
    for index, token in enumerate(tokens):
        before = words[index:index + 2]
        if token.text in ")]}" and brackets:
            brackets.pop()
        yield token, before, words[index + 3:index + 5], brackets
        if token.text == "{":
            brackets.append(next((word for word in before if word in TAGS), "{"))
        elif token.text in "([":
            brackets.append("offsetof" if before[1] == "offsetof" else token.text)


def declarations(source: Source, macros: set[str], tags: set[str]) -> Iterator[tuple[str, bool]]:
    """The names declared at file scope, each with whether the linker sees it."""
    is_private = in_initializer = False
    for token, before, after, brackets in in_context(source.code):
        word = token.text
        if not brackets and (word == ";" or (word == "{" and before[1] == ")" and not in_initializer)):
            is_private = in_initializer = False
        elif not brackets and word in ("=", ","):
            in_initializer = word == "="
        elif not brackets and (word in ("static", "typedef") or (word in macros and word.endswith("INLINE"))):
            is_private = True
        elif not word.isidentifier() or "{" in brackets or word in macros or NOT_DECLARED.fullmatch(word):
            continue
        elif before[1] in TAGS:
            if word in tags:
                yield word, False
        elif brackets[-1:] == ["enum"]:
            if before[1] in ("{", ","):
                yield word, False
        elif not in_initializer and (
                (not brackets and after[0] in ("(", "[", "=", ";", ",") and after != ["(", "*"])
                or (brackets == ["("] and before in (["(", "*"], ["*", "const"]) and after[0] in (")", "["))):
            yield word, not is_private


def is_member(before: list[str], after: list[str], brackets: list[str]) -> bool:
    if brackets[-2:] in (["struct", "("], ["union", "("]):
        return before == ["(", "*"] and after[0] == ")"
    if brackets[-1:] == ["offsetof"] and before[1] == ",":
        return True
    return before[1] in (".", "->") or (brackets[-1:] in (["struct"], ["union"]) and after[0] in (";", ",", "[", ":"))


def spelled_names(source: Source, names: set[str]) -> set[str]:
    """Those of the names that a macro takes apart or puts together here, so that their spelling must stay."""
    macros = [macro for seen in source.sees for macro in seen.macros if macro.name in source.words]
    takers = {macro.name for macro in macros if macro.needs_spelling()}
    pasted = re.compile("|".join(pattern for macro in macros for pattern in macro.pasted_names()))
    found = set(filter(pasted.fullmatch, names))
    for tokens in (source.code, *source.directives):
        callers: dict[int, str] = {}
        for token, before, after, brackets in in_context(tokens):
            if token.text in "([{":
                callers[len(brackets) + 1] = before[1]
            elif before[1] in ("(", ",") and after[0] in (",", ")") and callers.get(len(brackets)) in takers:
                found.add(token.text)
    return found & names


def borrowed_names(source: Source, owners: dict[str, set[Source]]) -> set[str]:
    """The macros that a header's macros use here without that header seeing them, so that their spelling must stay."""
    own = {macro.name for seen in source.sees for macro in seen.macros}
    return {word for header in source.sees for macro in header.macros for word in own.intersection(macro.body)
            if word not in macro.parameters and word in owners and owners[word].isdisjoint(header.sees)}


def meanings(owners: set[Source], sources: list[Source]) -> list[set[Source]]:
    """Groups the files that declare one name: they mean the same thing by it if some file sees both."""
    groups = [{owner} for owner in owners]
    for source in sources if len(owners) > 1 else []:
        joined = [group for group in groups if group & source.sees]
        if len(joined) > 1:
            groups = [group for group in groups if group not in joined] + [set().union(*joined)]
    return groups


def rewrite(source: Source, renamed: dict[str, str]) -> None:
    macros = {macro.name for seen in source.sees for macro in seen.macros}
    places = sorted((token.start, token.text) for tokens in (source.code, *source.directives)
                    for token, before, after, brackets in in_context(tokens)
                    if token.text in renamed and (token.text in macros or not is_member(before, after, brackets)))
    pieces, end = [], 0
    for start, name in places:
        pieces += [source.text[end:start], renamed[name]]
        end = start + len(name)
    source.text = STACKED_MACRO.sub(lambda found: found[1] + renamed.get(found[2], found[2]),
                                    "".join(pieces) + source.text[end:])
    source.words = {renamed.get(word, word) for word in source.words}


def shared_stems(sources: list[Source], owners: dict[str, set[Source]]) -> Iterator[tuple[Source, str]]:
    """Where several C files paste names of their own onto one stem, as in `run_##name`, each file and the stem."""
    users: dict[str, set[Source]] = defaultdict(set)
    for source in sources:
        for macro in source.macros if source.name.endswith(".c") else []:
            for before, word, after in zip(["", *macro.body], macro.body, macro.body[1:]):
                if after == "##" and before != "##" and word not in macro.parameters and not word.startswith(PREFIXES):
                    users[word].add(source)
    for stem, files in sorted(users.items()):
        in_headers = {owner for name in owners if name.startswith(stem) for owner in owners[name]} - files
        yield from ((source, stem) for source in files if len(files) > 1 and in_headers.isdisjoint(source.sees))


def as_identifier(path: str) -> str:
    return re.sub(r"\W", "_", path)


def separate(sources: list[Source]) -> None:
    """Gives each private name its file's as a suffix if it has two meanings, or lacks our prefix and so may be one of
    the system's. Fills `exported`, and `aliases` with the names that only a #define around the file can change."""
    tags = {tag for source in sources for tag in re.findall(r"\b(?:struct|union|enum) (\w+) \{", source.text)}
    owners: dict[str, set[Source]] = defaultdict(set)
    for source in sources:
        for name, is_exported in declarations(source, {m.name for seen in source.sees for m in seen.macros}, tags):
            owners[name].add(source)
            if is_exported:
                source.exported.add(name)
        for macro in source.macros:
            # One that a C file defines and never uses is a setting for a header of the system.
            if source.name.endswith(".h") or len(re.findall(rf"\b{macro.name}\b", source.text)) > 1:
                owners[macro.name].add(source)

    plain = {name for name in owners if not name.startswith(PREFIXES)}
    groups = {name: meanings(files, sources) for name, files in owners.items()}
    doubtful = plain | {name for name in owners if len(groups[name]) > 1}
    # A pasted name may be used where it is never spelled out.
    kept = {source: spelled_names(source, {name for name in doubtful if not owners[name].isdisjoint(source.sees)})
            | borrowed_names(source, owners) for source in sources}
    renamed: dict[Source, dict[str, str]] = defaultdict(dict)
    for name in sorted(doubtful):
        for group in groups[name]:
            if any(owner.is_public or name in owner.exported for owner in group):
                continue
            new = name + "__" + as_identifier(min(owner.name for owner in group))
            users = [source for source in sources if not group.isdisjoint(source.sees)]
            if not any(name in kept[user] for user in users):
                for user in users:
                    renamed[user][name] = new
            elif len(groups[name]) > 1 and not any(macro.name == name for owner in group for macro in owner.macros):
                for user in users:
                    user.aliases[name] = new
    for source, stem in shared_stems(sources, owners):
        renamed[source] |= {word: f"{as_identifier(source.name)}__{word}" for word in source.words
                            if word.startswith(stem)}
    for source, names in renamed.items():
        rewrite(source, names)
