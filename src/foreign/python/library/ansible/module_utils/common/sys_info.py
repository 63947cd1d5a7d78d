import os
import platform

_NAMES = {"amzn": "Amazon", "rhel": "Redhat", "ol": "Oracle", "opensuse-leap": "Opensuse", "": "OtherLinux"}


def _release(key):
    for path in filter(os.path.exists, ["/etc/os-release", "/usr/lib/os-release"]):
        with open(path, encoding="utf-8") as lines:
            values = (line.partition("=")[2] for line in lines if line.startswith(key + "="))
            return next(values, "").strip().strip("\"'")
    return ""


def get_distribution():
    if platform.system() != "Linux":
        return platform.system().capitalize()
    return _NAMES.get(_release("ID"), _release("ID").capitalize())


def get_distribution_version():
    if _release("ID") == "debian" and os.path.exists("/etc/debian_version"):
        with open("/etc/debian_version") as file:
            return file.read().strip()
    return _release("VERSION_ID")


def get_distribution_codename():
    return _release("VERSION_CODENAME") or None


def get_all_subclasses(cls):
    return [found for child in cls.__subclasses__() for found in [child] + get_all_subclasses(child)]


def get_platform_subclass(cls):
    """The subclass for this system and distribution, else the one for this system, else the class itself."""
    ours = [child for child in get_all_subclasses(cls) if child.platform == platform.system()]
    matches = (child for name in (get_distribution(), None) for child in reversed(ours) if child.distribution == name)
    return next(matches, cls)
