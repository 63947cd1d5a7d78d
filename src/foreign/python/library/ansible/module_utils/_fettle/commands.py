import os
import re
import selectors
import shlex
import subprocess

from ansible.module_utils._fettle.base import Base
from ansible.module_utils.common.process import get_bin_path
from ansible.module_utils.common.text.converters import to_bytes, to_text

_NAMES_A_PASSWORD = re.compile(r"-{0,2}pass")


def without_url_passwords(text):
    return re.sub(r"(://[^:/\s]*:)[^\s]*@", r"\1********@", text)


def _without_passwords(words):
    """A command line for a failure's report."""
    try:
        rest = iter(shlex.split(words) if isinstance(words, str) else words)
    except ValueError:
        rest = iter(words.split())
    shown = []
    for word in rest:
        name, equals, _ = word.partition("=")
        if not _NAMES_A_PASSWORD.match(word):
            shown.append(without_url_passwords(word))
        elif equals:
            shown.append(name + "=********")
        else:
            shown += [word] if next(rest, None) is None else [word, "********"]
    return " ".join(map(shlex.quote, shown))


def expand_path(path):
    return os.path.expanduser(os.path.expandvars(path))


class Commands(Base):
    """The part of AnsibleModule that runs programs."""

    def get_bin_path(self, arg, required=False, opt_dirs=None):
        try:
            return get_bin_path(arg, opt_dirs)
        except ValueError as error:
            return self.fail_json(msg=str(error)) if required else None

    def run_command(
        self,
        args,
        check_rc=False,
        close_fds=True,
        executable=None,
        data=None,
        binary_data=False,
        path_prefix=None,
        cwd=None,
        use_unsafe_shell=False,
        prompt_regex=None,
        environ_update=None,
        umask=None,
        encoding="utf-8",
        errors="surrogate_or_strict",
        expand_user_and_vars=True,
        pass_fds=None,
        before_communicate_callback=None,
        ignore_invalid_cwd=True,
        handle_exceptions=True,
    ):
        if not isinstance(args, (list, tuple, str, bytes)):
            self.fail_json(rc=257, cmd=args, msg="Argument 'args' to run_command must be list or string")
        is_line = isinstance(args, (str, bytes))
        words = to_text(args) if is_line else [to_text(word) for word in args if word is not None]
        if use_unsafe_shell:
            line = words if isinstance(words, str) else " ".join(map(shlex.quote, words))
            argv, executable = [executable or self._shell, "-c", line], None
        else:
            argv = shlex.split(words) if isinstance(words, str) else words
            argv = [expand_path(word) for word in argv] if expand_user_and_vars else argv
        try:
            process = subprocess.Popen(
                [to_bytes(word) for word in argv],
                executable=executable,
                close_fds=close_fds,
                pass_fds=pass_fds or (),
                stdin=subprocess.PIPE if data else None,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=self._working_folder(cwd, ignore_invalid_cwd),
                env=self._environment(environ_update, path_prefix),
                preexec_fn=(lambda: os.umask(umask)) if umask else None,
            )
        except OSError as error:
            if not handle_exceptions:
                raise
            msg = "Error executing command: %s" % error
            self.fail_json(rc=error.errno, stdout="", stderr="", cmd=_without_passwords(words), msg=msg)
        if before_communicate_callback:
            before_communicate_callback(process)
        given = to_bytes(data) + (b"" if binary_data else b"\n") if data else b""
        rc, stdout, stderr = _communicate(process, given, None if data or not prompt_regex else to_bytes(prompt_regex))
        if rc != 0 and check_rc:
            msg = without_url_passwords(to_text(stderr).rstrip())
            self.fail_json(cmd=_without_passwords(words), rc=rc, stdout=stdout, stderr=stderr, msg=msg)
        if encoding is None:
            return rc, stdout, stderr
        return rc, to_text(stdout, encoding, errors), to_text(stderr, encoding, errors)

    def _environment(self, update, path_prefix):
        environment = {**os.environ, **(self.run_command_environ_update or {}), **(update or {})}
        if path_prefix:
            environment["PATH"] = os.pathsep.join(filter(None, [path_prefix, environment.get("PATH")]))
        return environment

    def _working_folder(self, cwd, ignore_invalid):
        folder = cwd and os.path.abspath(os.path.expanduser(cwd))
        if folder and os.path.isdir(folder):
            return folder
        if folder and not ignore_invalid:
            self.fail_json(msg="Provided cwd is not a valid directory: %s" % to_text(folder))
        return None


def _communicate(process, given, prompt):
    """Unlike Popen.communicate, it does not wait for a daemon that has kept the pipes."""
    received = {process.stdout: bytearray(), process.stderr: bytearray()}
    given = memoryview(given)
    with selectors.PollSelector() as selector:
        for stream in received:
            selector.register(stream, selectors.EVENT_READ, stream)
        if given:
            os.set_blocking(process.stdin.fileno(), False)
            selector.register(process.stdin, selectors.EVENT_WRITE, process.stdin)
        while selector.get_map():
            had_ended = process.poll() is not None
            ready = selector.select(1)
            if had_ended and not ready:
                break
            for key, _ in ready:
                if key.fileobj is process.stdin:
                    given = more = _write_some(key.fd, given)
                else:
                    more = os.read(key.fd, 1 << 16)
                    received[key.fileobj] += more
                if not more:
                    selector.unregister(key.fileobj)
                    key.data.close()
            if prompt and re.search(prompt, received[process.stdout], re.MULTILINE):
                process.kill()
                return 257, bytes(received[process.stdout]), b"The command asked for input, and there was none to give"
    return process.wait(), bytes(received[process.stdout]), bytes(received[process.stderr])


def _write_some(descriptor, data):
    """What is left to write."""
    try:
        return data[os.write(descriptor, data) :]
    except BrokenPipeError:
        return b""
