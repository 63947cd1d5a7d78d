import {
  type ArgsOf,
  defineModule,
  defineOptions,
  type HostFile,
  ModuleFailure,
  type Plan,
  planRemove,
  planWrite,
  type ReadOnlyHost,
  readFile,
  type TaskContext,
} from 'fettle/plugin';
import { isUrl, readSource } from '../shared/downloads.ts';
import { list, off, presence, unset } from '../shared/specs.ts';
import { isArmored } from './shared/openpgp.ts';

/** Each becomes the field of sources.list(5) that has its name. */
const fields = {
  types: { ...list('Binary packages, source packages or both.'), choices: ['deb', 'deb-src'], default: ['deb'] },
  uris: list('Where the repository is.'),
  suites: list('Releases, or a path that ends in a slash.'),
  components: list('Sections of the suite, such as main.'),
  architectures: list('The architectures to fetch.'),
  languages: list('The translations to fetch.'),
  targets: list('The kinds of index to fetch.'),
  include: list('The only packages to take from the source.'),
  exclude: list('Packages not to take from the source.'),
  signed_by: { type: 'str', doc: "The repository's key: a URL, a path on the host, fingerprints or an armored key." },
  enabled: unset('Whether apt uses the source.'),
  trusted: unset('Trust the source without a signature.'),
  allow_insecure: unset('Accept an unsigned repository.'),
  allow_weak: unset('Accept a weak signature.'),
  allow_downgrade_to_insecure: unset('Accept a repository that has stopped being signed.'),
  by_hash: unset('Fetch indexes by their checksums.'),
  pdiffs: unset('Fetch differences and not whole indexes.'),
  check_date: unset("Compare the release's date with the clock."),
  check_valid_until: unset('Refuse a release that has expired.'),
  date_max_future: { type: 'int', doc: "Seconds by which the release's date may be ahead." },
  inrelease_path: { type: 'str', doc: 'Where the InRelease file is, relative to its usual place.' },
} as const;

export const options = defineOptions({
  name: { type: 'str', required: true, doc: 'Names the source, its file and its key.' },
  state: presence('Whether the file exists.'),
  mode: { type: 'raw', default: '0644', doc: "The file's permissions." },
  ...fields,
  install_python_debian: { ...off("Install Python's debian library."), noEffect: 'No library is needed.' },
});

type Args = ArgsOf<typeof options>;

interface State {
  readonly source: HostFile;
  /** The key files to remove; or the one to write, with `key`. */
  readonly keyFiles: readonly HostFile[];
  readonly key?: Buffer;
}

export const fileNameOf = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[_\s]+/g, '-')
    .replace(/[^a-z\d-]+/g, '');

async function read(host: ReadOnlyHost, args: Args, context: TaskContext): Promise<State> {
  const name = fileNameOf(args.name);
  if (!name) throw new ModuleFailure(`the name "${args.name}" has no letter or digit to name a file by`);
  const { state, signed_by = '' } = args;
  const key = state === 'present' && isUrl(signed_by) ? await readSource(signed_by, true, context) : undefined;
  const suffixes = state === 'absent' ? ['asc', 'gpg'] : key ? [isArmored(key) ? 'asc' : 'gpg'] : [];
  const [source, ...keyFiles] = await Promise.all([
    readFile(host, `/etc/apt/sources.list.d/${name}.sources`, { content: true, follow: true }),
    ...suffixes.map((suffix) =>
      readFile(host, `/etc/apt/keyrings/${name}.${suffix}`, { checksum: 'sha1', follow: true }),
    ),
  ]);
  return { source, keyFiles, key };
}

function decide({ source, keyFiles, key }: State, args: Args): Plan {
  const key_filename = keyFiles.at(-1)?.path ?? (/^\/\S+$/.test(args.signed_by ?? '') ? args.signed_by : null);
  const repo = args.state === 'present' ? stanzaOf({ ...args, signed_by: key_filename ?? args.signed_by }) : null;
  const keyPlans = keyFiles.map((file) =>
    key ? planWrite(file, key, { mode: '0644', createParents: true }) : planRemove(file),
  );
  const plan = repo === null ? planRemove(source) : planWrite(source, repo, { mode: args.mode, createParents: true });
  return {
    steps: [...keyPlans, plan].flatMap(({ steps }) => steps),
    result: { ...plan.result, repo, dest: source.path, key_filename },
    explain: plan.explain,
    finish: plan.steps.length > 0 ? plan.finish : undefined,
  };
}

/** Ansible's layout, in the order of the options' names, so that a file that it wrote is not a change. */
function stanzaOf(args: Args): string {
  const given = Object.entries(args).filter(
    ([name, value]) => (name in fields || name === 'name') && value !== undefined,
  );
  const lines = given
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => {
      const text = typeof value === 'boolean' ? (value ? 'yes' : 'no') : [value].flat().join(' ').trim();
      const folded = text.split(/\r?\n/).map((line) => `\n    ${line.trim() || '.'}`);
      return `${fieldName(name)}:${folded.length > 1 ? folded.join('') : text && ` ${text}`}\n`;
    });
  return lines.join('');
}

function fieldName(option: string): string {
  if (option === 'name') return 'X-Repolib-Name';
  if (option === 'uris') return 'URIs';
  return option.replaceAll('_', '-').replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
}

export default defineModule({
  doc: 'Adds or removes an apt source in the deb822 format.',
  options,
  readsAhead: true,
  read,
  decide,
});
