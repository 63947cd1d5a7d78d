import os


def is_executable(path):
    return os.stat(path).st_mode & 0o111
