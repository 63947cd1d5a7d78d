class _Trusted(str):
    pass


def trust_as_template(value):
    return _Trusted(value)


def is_trusted_as_template(value):
    return isinstance(value, _Trusted)
