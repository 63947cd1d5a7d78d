import os

from ansible.module_utils.common.file import is_executable


def get_bin_path(arg, opt_dirs=None, required=None):
    listed = [*(opt_dirs or []), *os.environ.get("PATH", "").split(os.pathsep), "/sbin", "/usr/sbin", "/usr/local/sbin"]
    folders = [folder for folder in dict.fromkeys(listed) if folder]
    for path in (os.path.join(folder, arg) for folder in folders):
        if os.path.isfile(path) and is_executable(path):
            return path
    raise ValueError('Failed to find required executable "%s" in paths: %s' % (arg, os.pathsep.join(folders)))
