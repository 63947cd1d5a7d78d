from ansible.plugins import AnsiblePlugin
from ansible.utils.display import Display
from fettle_bridge import ask


class LookupBase(AnsiblePlugin):
    def __init__(self, loader=None, templar=None, **kwargs):
        self._loader, self._templar, self._display = loader, templar, Display()

    def get_basedir(self, variables):
        return variables.get("role_path") or (self._loader and self._loader.get_basedir())

    def find_file_in_search_path(self, myvars, subdir, needle, ignore_missing=False):
        path = ask("find", [subdir, needle])
        if path is None and not ignore_missing:
            self._display.warning("Unable to find '%s' in expected paths" % needle)
        return path

    @staticmethod
    def _flatten(terms):
        return [item for term in terms for item in (term if isinstance(term, (list, tuple)) else [term])]
