class AnsibleError(Exception):
    def __init__(
        self, message="", obj=None, show_content=True, suppress_extended_error=False, orig_exc=None, help_text=None
    ):
        super().__init__(message)
        self.message, self.obj, self.orig_exc = str(message), obj, orig_exc


class AnsibleRuntimeError(AnsibleError):
    pass


class AnsibleAssertionError(AnsibleError, AssertionError):
    pass


class AnsibleOptionsError(AnsibleError):
    pass


class AnsibleParserError(AnsibleError):
    pass


class AnsibleFileNotFound(AnsibleRuntimeError):
    pass


class AnsibleConnectionFailure(AnsibleRuntimeError):
    pass


class AnsibleTypeError(AnsibleRuntimeError, TypeError):
    pass


class AnsibleTemplateError(AnsibleRuntimeError):
    pass


class AnsibleUndefinedVariable(AnsibleTemplateError):
    pass


class AnsibleTemplatePluginError(AnsibleTemplateError):
    pass


AnsibleFilterError = AnsibleLookupError = AnsibleTemplatePluginError
AnsibleFilterTypeError = AnsibleTypeError
