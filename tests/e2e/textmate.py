"""Tokenises with the grammars in editors/, by TextMate's rules, as far as they use them."""

import functools
import json
import re

from conformance_support import ROOT

EDITORS = ROOT / "editors"
GRAMMARS = {grammar["scopeName"]: grammar
            for grammar in (json.loads(path.read_bytes()) for path in (EDITORS / "syntaxes").iterdir())}
KNOWN_KEYS = {"name", "contentName", "comment", "match", "captures", "begin", "beginCaptures", "end", "endCaptures",
              "applyEndPatternLast", "patterns", "include"}
compiled = functools.cache(re.compile)


def expand(patterns, grammar):
    """The rules that match something, in order, each with the grammar that it is from."""
    for rule in patterns:
        assert set(rule) <= KNOWN_KEYS, rule
        target = rule.get("include", "")
        if target.startswith("#"):
            yield from expand([grammar["repository"][target[1:]]], grammar)
        elif target:
            yield from expand(GRAMMARS[target]["patterns"], GRAMMARS[target])
        elif "match" in rule or "begin" in rule:
            yield rule, grammar
        else:
            yield from expand(rule["patterns"], grammar)


def within(scopes, rule, key="name"):
    return (*scopes, rule[key]) if key in rule else scopes


class Region:
    """A rule whose end has not come yet."""

    def __init__(self, rule, grammar, scopes):
        self.rule, self.grammar, self.scopes = rule, grammar, scopes
        self.content = within(scopes, rule, "contentName")
        self.choices = [(compiled(inner.get("match") or inner["begin"]), inner, its_grammar)
                        for inner, its_grammar in expand(rule.get("patterns", []), grammar)]
        if "end" in rule:
            self.choices.insert(len(self.choices) if rule.get("applyEndPatternLast") else 0,
                                (compiled(rule["end"]), None, grammar))

    def next_match(self, line, start):
        """The earliest match wins, and of those the first rule's."""
        for at in range(start, len(line) + 1):
            for pattern, rule, grammar in self.choices:
                if match := pattern.match(line, at):
                    return match, rule, grammar
        return None


def captured(match, captures, grammar, scopes):
    result = [scopes] * len(match[0])
    for group, rule in captures.items():
        start, end = match.span(int(group))
        if start < end:
            inner = scan(match.string[:end], start, [Region(rule, grammar, within(scopes, rule))])
            result[start - match.start():end - match.start()] = inner
    return result


def scan(line, at, stack):
    result = []
    while found := stack[-1].next_match(line, at):
        match, rule, grammar = found
        region = stack[-1]
        result += [region.content] * (match.start() - at)
        if rule is None:
            result += captured(match, stack.pop().rule.get("endCaptures", {}), grammar, region.scopes)
        else:
            assert match.end() > at, f"{rule} makes no progress"
            scopes = within(region.content, rule)
            result += captured(match, rule.get("captures") or rule.get("beginCaptures", {}), grammar, scopes)
            if "begin" in rule:
                stack.append(Region(rule, grammar, scopes))
        at = match.end()
    return result + [stack[-1].content] * (len(line) - at)


def scopes_of_characters(text, root):
    """The scopes of each character, outermost first."""
    stack = [Region(GRAMMARS[root], GRAMMARS[root], (root,))]
    result = []
    for line, ending in re.findall(r"([^\r\n]*)(\r\n?|\n|\Z)", text):
        result += scan(line, 0, stack)
        result += [stack[-1].content] * len(ending)
    return result
