"""The version classes that left Python with distutils."""

import functools
import re


@functools.total_ordering
class Version:
    def __init__(self, vstring=None):
        if vstring:
            self.parse(vstring)

    def parse(self, vstring):
        self.vstring = vstring
        parts = re.findall(r"\d+|[a-z]+|[^\da-z.]+", vstring)
        self.version = [int(part) if part.isdigit() else part for part in parts]

    def _key(self) -> tuple:
        return tuple(self.version)

    def __str__(self):
        return self.vstring

    def __repr__(self):
        return "%s ('%s')" % (type(self).__name__, self)

    def _key_of(self, other):
        return (type(self)(other) if isinstance(other, str) else other)._key()

    def __eq__(self, other):
        return isinstance(other, (str, type(self))) and self._key() == self._key_of(other)

    def __lt__(self, other):
        return self._key() < self._key_of(other)


class LooseVersion(Version):
    """Compares runs of digits as numbers, and the rest as text."""


class StrictVersion(Version):
    def parse(self, vstring):
        match = re.fullmatch(r"(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?", vstring)
        if not match:
            raise ValueError("invalid version number '%s'" % vstring)
        self.vstring = vstring
        self.version = tuple(int(part or 0) for part in match.group(1, 2, 3))
        self.prerelease = match.group(4) and (match.group(4), int(match.group(5)))

    def _key(self):
        return self.version, self.prerelease or ("final", 0)
