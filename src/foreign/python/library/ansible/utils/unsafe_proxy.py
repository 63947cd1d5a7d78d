"""Whatever a plugin returns is data, so nothing needs marking."""

AnsibleUnsafeText, AnsibleUnsafeBytes = str, bytes


def wrap_var(value):
    return value
