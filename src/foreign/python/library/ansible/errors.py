class AnsibleError(Exception):
    def __init__(
        self, message="", obj=None, show_content=True, suppress_extended_error=False, orig_exc=None, help_text=None
    ):
        super().__init__(message)
        self.message, self.obj, self.orig_exc = str(message), obj, orig_exc


class AnsibleRuntimeError(AnsibleError): ...


class AnsibleAssertionError(AnsibleError, AssertionError): ...


class AnsibleOptionsError(AnsibleError): ...


class AnsibleParserError(AnsibleError): ...


class AnsibleFileNotFound(AnsibleRuntimeError): ...


class AnsibleConnectionFailure(AnsibleRuntimeError): ...


class AnsibleTypeError(AnsibleRuntimeError, TypeError): ...


class AnsibleTemplateError(AnsibleRuntimeError): ...


class AnsibleUndefinedVariable(AnsibleTemplateError): ...


class AnsibleTemplatePluginError(AnsibleTemplateError): ...


AnsibleFilterError = AnsibleLookupError = AnsibleTemplatePluginError
AnsibleFilterTypeError = AnsibleTypeError
