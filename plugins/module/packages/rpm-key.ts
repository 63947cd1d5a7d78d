import { defineModule, defineOptions, ModuleFailure, sh } from 'fettle/plugin';
import { readSource } from '../shared/downloads.ts';
import { checkAnswer } from './rpm/database.ts';
import { armor, hasId, type PublicKey, parseKeyId, parseKeys, tryParseKeys } from './shared/openpgp.ts';

export const options = defineOptions({
  key: { type: 'str', required: true, doc: 'A URL, a file on the host, or the id of a key that rpm has already.' },
  state: { type: 'str', choices: ['absent', 'present'], default: 'present', doc: 'Whether rpm trusts the key.' },
  fingerprint: { type: 'list', elements: 'str', doc: 'Refuse the key unless it has one of these fingerprints.' },
  validate_certs: { type: 'bool', default: true, doc: "Check the server's certificate." },
});

/** Every key in the file must be vouched for, or a second one could ride in beside the expected one. */
function checkFingerprints(keys: readonly PublicKey[], written: readonly string[]): void {
  const expected = written.filter(Boolean).map((text) => text.replace(/\s/g, '').toUpperCase());
  const stranger = keys.find(({ fingerprints }) => !fingerprints.some((print) => expected.includes(print)));
  if (expected.length === 0 || !stranger) return;
  throw new ModuleFailure(
    `The specified fingerprint, '${expected.join(', ')}', does not match the key '${stranger.fingerprints[0]}'`,
  );
}

export default defineModule({
  doc: 'Adds or removes a key that rpm trusts.',
  options,
  readsAhead: true,
  async read(host, args, context) {
    const [reply, data] = await Promise.all([
      host.probe(sh`exec rpm -q gpg-pubkey --qf '@%{NAME}-%{VERSION}-%{RELEASE}\n%{DESCRIPTION}\n'`),
      parseKeyId(args.key) ? undefined : readSource(args.key, args.validate_certs, context),
    ]);
    checkAnswer(reply, reply.stdout.includes('@gpg-pubkey-'));
    // rpm keeps each key as a package, whose description is the key.
    const installed = reply.stdout.split(/^@/m).flatMap((record) => {
      const name = record.slice(0, record.indexOf('\n'));
      return (tryParseKeys(Buffer.from(record)) ?? []).map((key) => ({ name, key }));
    });
    // Nothing is given when `key` is an id.
    return { installed, given: data ? parseKeys(data, 'key') : [] };
  },
  decide({ installed, given }, args) {
    checkFingerprints(given, args.fingerprint ?? []);
    const ids = given.length > 0 ? given.map(({ fingerprints }) => fingerprints[0]) : [parseKeyId(args.key) ?? ''];
    const found = installed.filter(({ key }) => ids.some((id) => hasId(key, id)));
    if (args.state === 'absent') {
      return { steps: found.length > 0 ? [sh`exec rpm --erase --allmatches ${found.map(({ name }) => name)}`] : [] };
    }
    if (given.length === 0 && found.length === 0) {
      throw new ModuleFailure('When importing a key, a valid file must be given');
    }
    const missing = given.filter(({ fingerprints }) => !found.some(({ key }) => hasId(key, fingerprints[0])));
    const steps = missing.map(({ bytes }) =>
      sh`file=$(mktemp) || exit; trap 'rm -f "$file"' EXIT; cat >"$file" && rpm --import "$file"`.withInput(
        Buffer.from(armor(bytes)),
      ),
    );
    return { steps };
  },
});
