"""ansible-core's own DataLoader. The controller opens vaults: it has the passwords, and masks what they hide."""

from ansible.module_utils.common.text.converters import to_text
from ansible.parsing import vault
from ansible.parsing.dataloader import DataLoader
from fettle_bridge import ask

# Ansible does not try to open a vault unless it has some password.
PLACEHOLDERS = [("default", vault.VaultSecret(b"unused"))]


def decrypt(self, vaulttext, *args, **keywords):
    return (ask("decrypt", to_text(vaulttext)), *PLACEHOLDERS[0])


def new_loader(basedir="."):
    loader = DataLoader()
    loader.set_vault_secrets(PLACEHOLDERS)
    loader.set_basedir(basedir)
    return loader


vault.VaultLib.decrypt_and_get_vault_id = decrypt
if hasattr(vault, "VaultSecretsContext"):
    vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(PLACEHOLDERS))
