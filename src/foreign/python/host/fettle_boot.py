# fettle
import sys


def boot(size):
    # The working folder leaves the path first: a json.py there must not be run.
    sys.path[:] = [folder for folder in sys.path if folder]
    if sys.version_info < (3, 6):
        sys.exit("Python 3.6 or later is needed, not " + sys.version.split()[0])
    import json
    import os

    code = b""
    while len(code) < size:
        code += os.read(0, size - len(code)) or sys.exit()
    sources = json.loads(code.decode())
    for name, text in sources:
        module = sys.modules[name] = type(sys)(name)
        exec(compile(text, name, "exec"), vars(module))
    sys.modules[sources[-1][0]].main(code)
