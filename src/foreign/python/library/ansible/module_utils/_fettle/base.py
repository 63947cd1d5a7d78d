import os
import sys

from ansible.module_utils.common.text.converters import to_text


class Base:
    """What every part of AnsibleModule relies on: the task's settings, check mode, and the ways to end."""

    cleanup_files: list
    run_command_environ_update: dict

    def _take_internal_arguments(self, params):
        self.check_mode = params.pop("_ansible_check_mode", False)
        self.no_log = params.pop("_ansible_no_log", False)
        self.ansible_version = params.pop("_ansible_version", None)
        self._debug = params.pop("_ansible_debug", False)
        self._diff = params.pop("_ansible_diff", False)
        self._verbosity = params.pop("_ansible_verbosity", 0)
        self._name = params.pop("_ansible_module_name", "module")
        self._syslog_facility = params.pop("_ansible_syslog_facility", "LOG_USER")
        self._selinux_special_fs = params.pop("_ansible_selinux_special_fs", [])
        self._socket_path = params.pop("_ansible_socket", None)
        self._shell = params.pop("_ansible_shell_executable", "/bin/sh")
        self._keep_remote_files = params.pop("_ansible_keep_remote_files", False)
        self._tmpdir = params.pop("_ansible_tmpdir", None)
        self._remote_tmp = params.pop("_ansible_remote_tmp", "~/.ansible/tmp")

    def check_file_absent_if_check_mode(self, file_path):
        return self.check_mode and not os.path.exists(file_path)

    def _change(self, path, what, before, after, diff, apply):
        if diff is not None:
            diff.setdefault("before", {})[what] = before
            diff.setdefault("after", {})[what] = after
        try:
            if not self.check_mode:
                apply()
        except OSError as error:
            self.fail_json(path=path, msg="could not set the %s of %s: %s" % (what, to_text(path), error.strerror))
        return True

    def exit_json(self, **kwargs):
        self._report(kwargs)
        sys.exit(0)

    def fail_json(self, msg, exception=None, **kwargs):
        if isinstance(exception, str):
            kwargs["exception"] = exception
        self._report({**kwargs, "failed": True, "msg": str(msg) if isinstance(msg, BaseException) else msg})
        sys.exit(1)

    def _report(self, result):
        raise NotImplementedError
