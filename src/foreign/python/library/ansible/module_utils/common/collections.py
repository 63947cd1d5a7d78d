from collections import Counter
from collections.abc import Hashable, Mapping, MutableMapping, Sequence  # noqa: F401


def is_string(seq):
    return isinstance(seq, (str, bytes))


def is_iterable(seq, include_strings=False):
    try:
        iter(seq)
    except TypeError:
        return False
    return include_strings or not is_string(seq)


def is_sequence(seq, include_strings=False):
    return isinstance(seq, Sequence) and (include_strings or not is_string(seq))


def count(seq):
    return dict(Counter(seq))
