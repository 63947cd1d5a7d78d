import re

SIZE_RANGES = {letter: 1024**power for power, letter in reversed(list(enumerate("BKMGTPEZY")))}
_PREFIXES = dict(zip("BKMGTPEZY", ["", "kilo", "mega", "giga", "tera", "peta", "exa", "zetta", "yotta"]))


def lenient_lowercase(lst):
    return [item.lower() if isinstance(item, str) else item for item in lst]


def human_to_bytes(number, default_unit=None, isbits=False):
    match = re.fullmatch(r"\s*([0-9]*\.?[0-9]+)\s*([A-Za-z]*)\s*", str(number))
    if not match:
        raise ValueError("human_to_bytes() can't interpret following string: %s" % (number,))
    unit = match.group(2) or default_unit or "B"
    letter = unit[0].upper()
    symbol, word = ("b", "bit") if isbits else ("B", "byte")
    if letter not in SIZE_RANGES or (unit[1:] not in ("", symbol) and unit.lower() != _PREFIXES[letter] + word):
        raise ValueError("human_to_bytes() failed to convert %s: %s is not a unit of %ss" % (number, unit, word))
    return round(float(match.group(1)) * SIZE_RANGES[letter])


def bytes_to_human(size, isbits=False, unit=None):
    fitting = (letter for letter, limit in SIZE_RANGES.items() if (unit.upper() == letter if unit else size >= limit))
    letter = next(fitting, "B")
    word = "bits" if isbits else "Bytes"
    return "%.2f %s" % (size / SIZE_RANGES[letter], word if letter == "B" else letter + word[0])
