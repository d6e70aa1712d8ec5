"""Upstream's two protocols. Both call themselves version 1, and neither side can read the other's form."""

from dataclasses import dataclass
from typing import TypeVar

from . import names

Member = TypeVar("Member")


@dataclass(frozen=True)
class Protocol:
    name: str
    is_later: bool

    def adds(self, members: dict[str, Member]) -> dict[str, Member]:
        """The members that only the later protocol has."""
        return members if self.is_later else {}

    @property
    def limits(self) -> list[str]:
        if not self.is_later:
            return names.LIMITS
        return [names.RENAMED_LIMITS.get(name, name) for name in names.LIMITS] + names.LATER_LIMITS

    @property
    def opcodes(self) -> list[str]:
        return names.OPCODES + (names.LATER_OPCODES if self.is_later else [])

    @property
    def core_capabilities(self) -> list[str]:
        return names.CORE_CAPABILITIES + (names.LATER_CAPABILITIES if self.is_later else [])


FIRST = Protocol("0.4", is_later=False)
LATER = Protocol("0.6", is_later=True)
PROTOCOLS = {protocol.name: protocol for protocol in (FIRST, LATER)}
