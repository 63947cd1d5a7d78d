import grp
import os
import pwd
import stat

from ansible.module_utils._fettle.commands import Commands, expand_path
from ansible.module_utils._fettle.modes import resolve_mode
from ansible.module_utils._fettle.selinux import Labels


def _name_of(look_up, number):
    try:
        return look_up(number)[0]
    except KeyError:
        return str(number)


class Attributes(Commands, Labels):
    """The part of AnsibleModule that sets owners, modes and flags."""

    def load_file_common_arguments(self, params, path=None):
        path = params.get("path", params.get("dest")) if path is None else path
        if path is None:
            return {}
        path = expand_path(path)
        if params.get("follow") and os.path.islink(path):
            path = os.path.realpath(path)
        labels = ["seuser", "serole", "setype", "selevel"]
        arguments = {name: params.get(name) for name in ["mode", "owner", "group", "attributes"] + labels}
        defaults = zip(labels, self.selinux_default_context(path))
        context = [default if arguments[name] == "_default" else arguments[name] for name, default in defaults]
        return dict(arguments, path=path, secontext=context)

    def user_and_group(self, path, expand=True):
        status = os.lstat(expand_path(path) if expand else path)
        return status.st_uid, status.st_gid

    def set_fs_attributes_if_different(self, file_args, changed, diff=None, expand=True):
        path = file_args["path"]
        changed = self.set_context_if_different(path, file_args["secontext"], changed, diff)
        for name in ("owner", "group", "mode", "attributes"):
            changed = getattr(self, "set_%s_if_different" % name)(path, file_args[name], changed, diff, expand)
        return changed

    set_file_attributes_if_different = set_directory_attributes_if_different = set_fs_attributes_if_different

    def set_owner_if_different(self, path, owner, changed, diff=None, expand=True):
        return owner is not None and self._set_id(path, "owner", owner, diff, expand) or changed

    def set_group_if_different(self, path, group, changed, diff=None, expand=True):
        return group is not None and self._set_id(path, "group", group, diff, expand) or changed

    def _set_id(self, path, what, name, diff, expand):
        path = expand_path(path) if expand else path
        if self.check_file_absent_if_check_mode(path):
            return True
        is_owner = what == "owner"
        try:
            wanted = int(name) if str(name).isdigit() else (pwd.getpwnam if is_owner else grp.getgrnam)(name)[2]
        except KeyError:
            program, kind = ("chown", "user") if is_owner else ("chgrp", "group")
            self.fail_json(path=path, msg="%s failed: failed to look up %s %s" % (program, kind, name))
        current = self.user_and_group(path, False)[0 if is_owner else 1]
        ids = (wanted, -1) if is_owner else (-1, wanted)
        return current != wanted and self._change(path, what, current, wanted, diff, lambda: os.lchown(path, *ids))

    def set_mode_if_different(self, path, mode, changed, diff=None, expand=True):
        if mode is None:
            return changed
        path = expand_path(path) if expand else path
        if self.check_file_absent_if_check_mode(path):
            return True
        status = os.lstat(path)
        try:
            wanted = resolve_mode(mode, status)
        except (TypeError, ValueError) as error:
            self.fail_json(path=path, msg="mode must be in octal or symbolic form", details=str(error))
        current = stat.S_IMODE(status.st_mode)
        if current == wanted or stat.S_ISLNK(status.st_mode):
            return changed
        return self._change(path, "mode", "0%03o" % current, "0%03o" % wanted, diff, lambda: os.chmod(path, wanted))

    def get_file_attributes(self, path, include_version=True):
        lsattr = self.get_bin_path("lsattr")
        rc, listing, _ = self.run_command([lsattr, "-vd" if include_version else "-d", path]) if lsattr else (1, "", "")
        if rc != 0:
            return {}
        fields = dict(zip(["version", "attr_flags"] if include_version else ["attr_flags"], listing.split()))
        return dict(fields, attr_flags=fields["attr_flags"].replace("-", ""))

    def set_attributes_if_different(self, path, attributes, changed, diff=None, expand=True):
        if attributes is None:
            return changed
        path = expand_path(path) if expand else path
        if self.check_file_absent_if_check_mode(path):
            return True
        request = attributes if attributes.startswith(("+", "-", "=")) else "=" + attributes
        flags = self.get_file_attributes(path, False).get("attr_flags", "")
        current, named = set(flags), set(request[1:])
        if current == {"+": current | named, "-": current - named, "=": named}[request[0]]:
            return changed
        command = [self.get_bin_path("chattr", required=True), request, path]
        return self._change(path, "attributes", flags, request, diff, lambda: self.run_command(command, check_rc=True))

    def add_path_info(self, kwargs):
        """Ansible's quirk: a result whose `path` or `dest` exists is given that file's details, over its own."""
        path = kwargs.get("path", kwargs.get("dest"))
        if not isinstance(path, (str, bytes)) or not os.path.exists(path):
            return kwargs
        status = os.lstat(path)
        kinds = {"link": stat.S_ISLNK(status.st_mode), "directory": os.path.isdir(path), "hard": status.st_nlink > 1}
        kwargs.update(uid=status.st_uid, gid=status.st_gid)
        kwargs.update(owner=_name_of(pwd.getpwuid, status.st_uid), group=_name_of(grp.getgrgid, status.st_gid))
        state = next((kind for kind, holds in kinds.items() if holds), "file")
        kwargs.update(mode="0%03o" % stat.S_IMODE(status.st_mode), state=state, size=status.st_size)
        if self.selinux_enabled():
            kwargs["secontext"] = ":".join(filter(None, self.selinux_context(path)))
        return kwargs
