import os

from ansible.errors import AnsibleFileNotFound
from fettle_bridge import ask


class DataLoader:
    """The controller does the reading, so vaults are decrypted."""

    def set_basedir(self, basedir):
        self._basedir = basedir

    def get_basedir(self):
        return self._basedir

    def path_exists(self, path):
        return os.path.exists(self.path_dwim(path))

    def path_dwim(self, given):
        return os.path.abspath(os.path.join(self._basedir, os.path.expanduser(given)))

    def _get_file_contents(self, file_name):
        if not self.path_exists(file_name):
            raise AnsibleFileNotFound("Could not find or access '%s'" % file_name)
        return ask("read", self.path_dwim(file_name)), True

    def get_text_file_contents(self, file_name, encoding=None):
        return self._get_file_contents(file_name)[0].decode(encoding or "utf-8", "surrogateescape")

    def load(self, data, *args, **kwargs):
        return ask("yaml", data)

    def load_from_file(self, file_name, *args, **kwargs):
        return self.load(self.get_text_file_contents(file_name))
