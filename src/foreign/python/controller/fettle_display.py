from fettle_bridge import tell


def _at(verbosity):
    return lambda self, msg, *args, **kwargs: tell("log", [verbosity, str(msg)])


class Display:
    """Messages go to the controller, which masks secrets in them."""

    verbosity = 0
    display, banner, v, vv, vvv, vvvv, vvvvv, vvvvvv = map(_at, [0, 0, 1, 2, 3, 4, 5, 6])

    def verbose(self, msg, host=None, caplevel=2):
        tell("log", [caplevel + 1, str(msg)])

    def debug(self, msg, host=None):
        pass

    def warning(self, msg, *args, **kwargs):
        tell("warning", str(msg))

    error = system_warning = warning

    def deprecated(self, msg, *args, **kwargs):
        tell("deprecation", str(msg))
