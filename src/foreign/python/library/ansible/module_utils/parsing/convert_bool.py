BOOLEANS_TRUE = frozenset(["y", "yes", "on", "1", "true", "t", 1])
BOOLEANS_FALSE = frozenset(["n", "no", "off", "0", "false", "f", 0])
BOOLEANS = BOOLEANS_TRUE | BOOLEANS_FALSE


def boolean(value, strict=True):
    word = value.decode() if isinstance(value, bytes) else value
    word = word.strip().lower() if isinstance(word, str) else word
    if isinstance(word, (str, int, float)) and word in BOOLEANS:
        return word in BOOLEANS_TRUE
    if strict:
        raise TypeError("The value '%s' is not a valid boolean. Use true or false." % (value,))
    return False
