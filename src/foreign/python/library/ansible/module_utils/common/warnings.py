_warnings = []
_deprecations = []


def warn(warning, help_text=None):
    if not isinstance(warning, str):
        raise TypeError("a warning must be a string, not %s" % type(warning).__name__)
    if warning not in _warnings:
        _warnings.append(warning)


def deprecate(msg, version=None, date=None, collection_name=None, deprecator=None, help_text=None):
    deprecation = {"msg": msg, "version": version, "date": date, "collection_name": collection_name}
    if deprecation not in _deprecations:
        _deprecations.append(deprecation)


def get_warning_messages():
    return tuple(_warnings)


def get_deprecation_messages():
    return tuple(_deprecations)
