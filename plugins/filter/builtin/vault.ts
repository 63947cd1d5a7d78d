import { DerivedKeys, isVault, parseEnvelope, seal, unseal } from 'fettle/internal';
import {
  bytesToText,
  defineFilter,
  expectString,
  isTruthy,
  optional,
  textToBytes,
  type Value,
  valueError,
} from 'fettle/plugin';

const bytesOf = (value: Value) => (value instanceof Uint8Array ? value : textToBytes(expectString(value)));
const vaultId = optional(expectString, 'filter_default');

const derivedKeys = new DerivedKeys();

export default {
  vault: defineFilter({
    doc: 'Encrypts text with a vault password.',
    volatile: true,
    input: bytesOf,
    parameters: { secret: bytesOf, salt: optional(expectString), vault_id: vaultId, wrap_object: optional(isTruthy) },
    run(plaintext, { secret, salt, vault_id, wrap_object }) {
      if (wrap_object) {
        throw valueError('wrap_object is not supported', 'write "!vault |" above the text that the filter gives');
      }
      return seal(plaintext, secret, { salt, label: vault_id === 'default' ? undefined : vault_id });
    },
  }),

  unvault: defineFilter({
    doc: 'Decrypts vault text with a password. Other text is left as it is.',
    input: bytesOf,
    parameters: { secret: bytesOf, vault_id: vaultId },
    run(vault, { secret }, context) {
      if (!isVault(vault)) return bytesToText(vault);
      const envelope = parseEnvelope(vault);
      const plaintext = unseal(envelope, derivedKeys.get(Buffer.from(secret), envelope.salt));
      if (!plaintext) throw valueError('the password does not decrypt this vault');
      const text = bytesToText(plaintext);
      context.conceal(text.trim());
      return text;
    },
  }),
};
