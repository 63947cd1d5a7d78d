import os
import re
import stat

_SHIFTS = {"u": 6, "g": 3, "o": 0}
_SPECIAL = {"u": stat.S_ISUID, "g": stat.S_ISGID, "o": stat.S_ISVTX}


def current_umask():
    umask = os.umask(0)
    os.umask(umask)
    return umask


def resolve_mode(mode, status):
    """The permission bits that a number, octal text or chmod's symbols ask for. Raises ValueError."""
    if not isinstance(mode, int):
        mode = int(mode, 8) if re.fullmatch(r"(0o)?[0-7]+", mode) else _apply_symbols(mode, status)
    if mode != stat.S_IMODE(mode):
        raise ValueError("only permission bits are allowed")
    return mode


def _apply_symbols(symbols, status):
    mode = stat.S_IMODE(status.st_mode)
    for clause in symbols.split(","):
        match = re.fullmatch(r"([ugoa]*)((?:[-+=][rwxXstugo]*)+)", clause)
        if not match:
            raise ValueError("bad symbolic permission for mode: %s" % clause)
        classes = set(match.group(1).replace("a", "ugo") or "ugo")
        for operator, letters in re.findall(r"([-+=])(\w*)", match.group(2)):
            bits = sum(_bits(who, letters, mode, stat.S_ISDIR(status.st_mode)) for who in classes)
            if not match.group(1):
                bits &= ~current_umask()
            if operator == "=":
                mode &= ~sum(7 << _SHIFTS[who] | _SPECIAL[who] for who in classes)
            mode = mode & ~bits if operator == "-" else mode | bits
    return mode


def _bits(who, letters, mode, is_folder):
    meanings = {"r": 4, "w": 2, "x": 1, "X": int(is_folder or bool(mode & 0o111))}
    meanings.update((other, mode >> shift & 7) for other, shift in _SHIFTS.items())
    bits = _SPECIAL[who] if ("t" if who == "o" else "s") in letters else 0
    for letter in letters:
        bits |= meanings.get(letter, 0) << _SHIFTS[who]
    return bits
