import os

from ansible.module_utils._fettle.base import Base
from ansible.module_utils._fettle.commands import expand_path
from ansible.module_utils.common.text.converters import to_bytes, to_text
from ansible.module_utils.facts.utils import get_file_lines

_LABEL = "security.selinux"


class Labels(Base):
    """The part of AnsibleModule that keeps SELinux contexts. A context is a list: user, role, type and level."""

    def selinux_enabled(self):
        # It is off in a container that sees its files read-only or has no policy of its own.
        return os.access("/sys/fs/selinux/context", os.W_OK) and os.path.exists("/etc/selinux/config")

    def selinux_mls_enabled(self):
        if not self.selinux_enabled():
            return False
        with open("/sys/fs/selinux/mls") as flag:
            return flag.read().strip() == "1"

    def selinux_initial_context(self):
        return [None] * (4 if self.selinux_mls_enabled() else 3)

    def selinux_context(self, path):
        try:
            label = self.selinux_enabled() and os.getxattr(path, _LABEL, follow_symlinks=False)
        except OSError:
            label = None
        return to_text(label).rstrip("\0").split(":", 3) if label else self.selinux_initial_context()

    def selinux_default_context(self, path, mode=0):
        if not self.selinux_enabled():
            return self.selinux_initial_context()
        import ctypes

        label = ctypes.c_char_p()
        failed = ctypes.CDLL("libselinux.so.1").matchpathcon(to_bytes(path), mode, ctypes.byref(label))
        return self.selinux_initial_context() if failed or not label.value else to_text(label.value).split(":", 3)

    def find_mount_point(self, path):
        import pathlib

        real = pathlib.Path(expand_path(to_text(path))).resolve()
        return next(filter(os.path.ismount, map(str, [real, *real.parents])))

    def is_special_selinux_path(self, path):
        """Whether its file system gives one context to all of its files, and that context."""
        mount_point = self.find_mount_point(path)
        kinds = dict(line.split()[1:3] for line in get_file_lines("/proc/mounts"))
        is_special = any(name in kinds.get(mount_point, "") for name in self._selinux_special_fs)
        return is_special, self.selinux_context(mount_point) if is_special else None

    def set_default_selinux_context(self, path, changed):
        return self.set_context_if_different(path, self.selinux_default_context(path), changed)

    def set_context_if_different(self, path, context, changed, diff=None):
        if not self.selinux_enabled():
            return changed
        if self.check_file_absent_if_check_mode(path):
            return True
        _, mount_context = self.is_special_selinux_path(path)
        current = self.selinux_context(path)
        wanted = [new or old for old, new in zip(current, [*(mount_context or context), None])]
        # A file system that cannot hold labels does not list them.
        if wanted == current or _LABEL not in os.listxattr(path, follow_symlinks=False):
            return changed

        def relabel():
            os.setxattr(path, _LABEL, to_bytes(":".join(filter(None, wanted))) + b"\0", follow_symlinks=False)

        return self._change(path, "secontext", current, wanted, diff, relabel)
