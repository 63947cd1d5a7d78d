"""The part of the distro library that modules use, from os-release."""

from ansible.module_utils.common.sys_info import _release, get_distribution_version


def id():
    return {"ol": "oracle", "opensuse-leap": "opensuse"}.get(_release("ID"), _release("ID"))


def name(pretty=False):
    return _release("PRETTY_NAME" if pretty else "NAME")


def version(pretty=False, best=False):
    number = get_distribution_version() if best else _release("VERSION_ID")
    return "%s (%s)" % (number, codename()) if pretty and codename() else number


def version_parts(best=False):
    return tuple((version(best=best).split(".") + ["", ""])[:3])


def major_version(best=False):
    return version_parts(best)[0]


def minor_version(best=False):
    return version_parts(best)[1]


def like():
    return _release("ID_LIKE")


def codename():
    return _release("VERSION_CODENAME")


def linux_distribution(full_distribution_name=True):
    return name() if full_distribution_name else id(), version(), codename()
