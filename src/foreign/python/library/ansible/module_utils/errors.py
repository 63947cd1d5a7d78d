class AnsibleFallbackNotFound(Exception): ...


class AnsibleValidationError(Exception):
    @property
    def msg(self):
        return self.args[0]


class UnsupportedError(AnsibleValidationError): ...


class AnsibleValidationErrorMultiple(AnsibleValidationError):
    def __init__(self, errors=None):
        self.errors = list(errors or [])

    def __getitem__(self, index):
        return self.errors[index]

    def append(self, error):
        self.errors.append(error)

    @property
    def messages(self):
        return [error.msg for error in self.errors]

    @property
    def msg(self):
        return self.errors[0].msg
