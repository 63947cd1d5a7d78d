import { describeStatus, linesWithEnds, registeredDiff, splitLines } from 'fettle/internal';
import {
  type ArgsOf,
  appendLines,
  defineModule,
  defineOptions,
  type HostFile,
  ModuleFailure,
  type Plan,
  planWrite,
  readFile,
  removeLines,
  textOf,
} from 'fettle/plugin';
import { type Entry, hashName, isAbout, isHashed, parseEntry } from '../../connection/ssh/known-hosts-format.ts';
import { off, presence } from '../shared/specs.ts';

const options = defineOptions(
  {
    name: {
      type: 'str',
      required: true,
      aliases: ['host'],
      doc: 'The host, as `[name]:port` when the port is not 22.',
    },
    key: { type: 'str', doc: 'Its lines for the file, as ssh-keyscan prints them.' },
    state: presence("`absent` removes the host's keys of the type of `key`, or all of them."),
    path: { type: 'path', default: '~/.ssh/known_hosts', doc: 'The file. Its folder must exist.' },
    hash_host: off("Write the host's name as a hash."),
  },
  { requiredIf: [['state', 'present', ['key']]] },
);

type Args = ArgsOf<typeof options>;

function givenEntries({ key = '', hash_host }: Args, name: string): Entry[] {
  if (/[,\s]/.test(name)) throw new ModuleFailure('name must be one host, not a list');
  const lines = splitLines(key).filter((line) => !/^\s*(#|$)/.test(line));
  const entries = lines.flatMap((line) => parseEntry(line) ?? []);
  if (entries.length < lines.length || (lines.length > 0 && !entries.some((entry) => isAbout(entry, name)))) {
    throw new ModuleFailure(
      `key is not an entry for ${name}`,
      {},
      'it must read "host type key", as ssh-keyscan prints it',
    );
  }
  return entries.map((entry) => {
    if (!hash_host || isHashed(entry) || !isAbout(entry, name)) return entry;
    const hosts = hashName(name);
    return { ...entry, hosts, line: entry.line.replace(entry.hosts, hosts) };
  });
}

/** Two hashes of one name differ by their salt. */
const sameHosts = (a: Entry, b: Entry) => a.hosts === b.hosts || (isHashed(a) && isHashed(b));
const sameKey = (a: Entry, b: Entry) => a.marker === b.marker && a.type === b.type && a.data === b.data;
/** A host has one key of each type, but any number of authorities and revoked keys. */
const supersedes = (a: Entry, b: Entry) => sameKey(a, b) || (a.type === b.type && a.marker + b.marker === '');

function edit(text: string, args: Args): string {
  const name = args.name.toLowerCase();
  const given = givenEntries(args, name);
  const holds = (test: (entry: Entry) => boolean) => (line: string) => {
    const entry = parseEntry(line);
    return (
      entry !== undefined && (isAbout(entry, name) || given.some(({ hosts }) => hosts === entry.hosts)) && test(entry)
    );
  };
  if (args.state === 'absent') {
    return removeLines(
      text,
      holds((old) => (given.length > 0 ? given.some((entry) => supersedes(entry, old)) : !old.marker)),
    );
  }
  if (given.length === 0) throw new ModuleFailure('key is empty');
  const isSame = (entry: Entry) => (old: Entry) => sameKey(entry, old) && sameHosts(entry, old);
  const missing = given.filter((entry) => !linesWithEnds(text).some(holds(isSame(entry))));
  const isOutdated = (old: Entry) => missing.some((entry) => supersedes(entry, old)) && !given.some(isSame(old));
  return appendLines(
    removeLines(text, holds(isOutdated)),
    missing.map(({ line }) => line),
  );
}

function decide(file: HostFile, args: Args): Plan {
  const text = edit(textOf(file), args);
  const diff = {
    before: textOf(file),
    after: text,
    beforeHeader: file.status ? file.path : '/dev/null',
    afterHeader: file.path,
  };
  const result = { key: null, ...args, ...describeStatus(file.status), diff: registeredDiff(diff) };
  return text === textOf(file) ? { steps: [], result } : { ...planWrite(file, text), result, diff };
}

export default defineModule({
  doc: "Adds and removes a host's keys in a known_hosts file.",
  options,
  readsAhead: true,
  read: (host, { path }) => readFile(host, path, { content: true, follow: true }),
  decide,
});
