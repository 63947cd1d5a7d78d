import atexit
import contextlib
import errno
import hashlib
import os
import shutil
import stat
import tempfile
import time

from ansible.module_utils._fettle.commands import expand_path
from ansible.module_utils._fettle.modes import current_umask
from ansible.module_utils._fettle.selinux import Labels
from ansible.module_utils.common.text.converters import to_text

_CANNOT_RENAME = (errno.EPERM, errno.EXDEV, errno.EACCES, errno.ETXTBSY, errno.EBUSY)


class Files(Labels):
    """The part of AnsibleModule that copies, replaces and removes files."""

    @property
    def tmpdir(self):
        if self._tmpdir is None:
            try:
                parent = expand_path(self._remote_tmp)
                os.makedirs(parent, 0o700, exist_ok=True)
                self._tmpdir = tempfile.mkdtemp(prefix="fettle.", dir=parent)
            except OSError:
                self._tmpdir = tempfile.mkdtemp(prefix="fettle.")
            atexit.register(shutil.rmtree, self._tmpdir, ignore_errors=True)
        return self._tmpdir

    def add_cleanup_file(self, path):
        self.cleanup_files.append(path)

    def do_cleanup_files(self):
        for path in self.cleanup_files:
            self.cleanup(path)

    def cleanup(self, tmpfile):
        with contextlib.suppress(OSError):
            os.unlink(tmpfile)

    def digest_from_file(self, filename, algorithm):
        if not os.path.exists(filename):
            return None
        if os.path.isdir(filename):
            self.fail_json(msg="attempted to take checksum of directory: %s" % to_text(filename))
        digest = hashlib.new(algorithm) if isinstance(algorithm, str) else algorithm
        with open(filename, "rb") as file:
            for block in iter(lambda: file.read(1 << 16), b""):
                digest.update(block)
        return digest.hexdigest()

    def md5(self, filename):
        return self.digest_from_file(filename, "md5")

    def sha1(self, filename):
        return self.digest_from_file(filename, "sha1")

    def sha256(self, filename):
        return self.digest_from_file(filename, "sha256")

    def append_to_file(self, filename, str):
        with open(expand_path(filename), "a") as file:
            file.write(str)

    def backup_local(self, fn):
        if not os.path.exists(fn):
            return ""
        backup = "%s.%d.%s" % (to_text(fn), os.getpid(), time.strftime("%Y-%m-%d@%H:%M:%S~"))
        self.preserved_copy(fn, backup)
        return backup

    def preserved_copy(self, src, dest):
        # Nobody may read the copy before it has the original's mode.
        os.close(os.open(dest, os.O_WRONLY | os.O_CREAT, 0o600))
        shutil.copyfile(src, dest)
        _take_owner(os.stat(src), dest)
        shutil.copystat(src, dest)
        self.set_context_if_different(dest, self.selinux_context(src), False)

    def atomic_move(self, src, dest, unsafe_writes=False, keep_dest_attrs=True):
        src, dest = to_text(src), to_text(dest)
        previous = os.stat(dest) if os.path.exists(dest) else None
        keeps_context = previous and keep_dest_attrs
        context = self.selinux_context(dest) if keeps_context else self.selinux_default_context(dest)

        def replace_with(path):
            if previous is None:
                _take_defaults(path, dest)
            elif keep_dest_attrs:
                _take_owner(previous, path)
                shutil.copystat(dest, path)
                os.utime(path)
            self.set_context_if_different(path, context, False)
            os.rename(path, dest)

        try:
            try:
                replace_with(src)
            except OSError as error:
                if error.errno not in _CANNOT_RENAME:
                    raise
                self._move_by_copying(src, dest, replace_with, unsafe_writes)
        except OSError as error:
            self.fail_json(msg="Could not replace file: %s to %s: %s" % (src, dest, error))

    def _move_by_copying(self, src, dest, replace_with, unsafe_writes):
        try:
            descriptor, beside = tempfile.mkstemp(prefix=".fettle.", dir=os.path.dirname(dest) or ".")
            os.close(descriptor)
            try:
                shutil.copy2(src, beside)
                replace_with(beside)
            finally:
                self.cleanup(beside)
        except OSError as error:
            if not unsafe_writes or error.errno not in _CANNOT_RENAME + (errno.EROFS,):
                raise
            shutil.copyfile(src, dest)
        self.cleanup(src)


def _take_owner(status, path):
    with contextlib.suppress(PermissionError):
        os.chown(path, status.st_uid, status.st_gid)


def _take_defaults(path, dest):
    """Makes the file as it would be had it been created at `dest`."""
    folder = os.stat(os.path.dirname(dest) or ".")
    with contextlib.suppress(PermissionError):
        os.chown(path, os.geteuid(), folder.st_gid if folder.st_mode & stat.S_ISGID else os.getegid())
    os.chmod(path, 0o666 & ~current_umask())
