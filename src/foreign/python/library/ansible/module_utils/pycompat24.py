import sys
from ast import literal_eval


def get_exception():
    return sys.exc_info()[1]
