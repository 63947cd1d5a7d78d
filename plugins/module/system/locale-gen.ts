import { linesOf, linesWithEnds, notUnderstood, surveyHost } from 'fettle/internal';
import {
  type ArgsOf,
  appendLines,
  defineModule,
  defineOptions,
  type HostFile,
  ModuleFailure,
  type Plan,
  planWrite,
  type ReadOnlyHost,
  readFile,
  sh,
  textOf,
  Unsupported,
} from 'fettle/plugin';
import { words } from '../shared/fields.ts';
import { supervised } from './shared/supervised.ts';

const options = defineOptions({
  name: { type: 'list', elements: 'str', required: true, doc: 'The locales, such as `en_GB.UTF-8`.' },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'], doc: 'Whether they should be generated.' },
});

type Args = ArgsOf<typeof options>;

const SUPPORTED = ['/usr/share/i18n/SUPPORTED', '/usr/local/share/i18n/SUPPORTED'];

interface State {
  readonly file: HostFile;
  /** The character set of each locale that can be generated. */
  readonly charsets: ReadonlyMap<string | undefined, string | undefined>;
  readonly generated: readonly string[];
}

const OLD_UBUNTU = '/var/lib/locales/supported.d';

async function read(host: ReadOnlyHost): Promise<State> {
  await host.system();
  const [file, survey] = await Promise.all([
    readFile(host, '/etc/locale.gen', { content: true, follow: true }),
    surveyHost(host, { files: SUPPORTED, paths: [OLD_UBUNTU], outputs: { generated: sh`locale -a` } }),
  ]);
  if (!file.status && survey.paths.has(OLD_UBUNTU)) throw new Unsupported(`fettle does not support ${OLD_UBUNTU}`);
  if (!file.status) throw new ModuleFailure('/etc/locale.gen is missing', {}, 'install the package locales');
  if (!survey.lines('generated').includes('POSIX')) throw notUnderstood('locale', survey.output('generated'));
  const supported = SUPPORTED.flatMap((path) => survey.value(path)?.split('\n') ?? []).map(words);
  return {
    file,
    charsets: new Map(supported.map(([name, charset]) => [name, charset])),
    generated: survey.lines('generated'),
  };
}

/** `locale -a` gives en_GB.UTF-8 as en_GB.utf8. */
const normalised = (name: string) => name.replace(/\.[^@]*/, (charset) => charset.toLowerCase().replaceAll('-', ''));

function switchLine(text: string, name: string, line: string, isWanted: boolean): string {
  const isOwn = (other: string) => /^#?\s*(\S+)\s+\S+\s*$/.exec(other)?.[1] === name;
  const lines = linesWithEnds(text);
  if (!lines.some(isOwn)) return isWanted ? appendLines(text, [line]) : text;
  return lines.map((other) => (isOwn(other) ? other.replace(/^#?\s*/, isWanted ? '' : '# ') : other)).join('');
}

function decide({ file, charsets, generated }: State, { name: names, state }: Args): Plan {
  const isGenerated = (name: string, listed = generated) => listed.map(normalised).includes(normalised(name));
  const result = { name: names, mechanism: 'glibc', ubuntu_mode: false };
  const unknown = names.filter((name) => !charsets.has(name) && !isGenerated(name));
  if (unknown.length > 0) {
    throw new ModuleFailure(`these locales are not available on the host: ${unknown.join(', ')}`, result);
  }
  const isWanted = state === 'present';
  if (names.every((name) => isGenerated(name) === isWanted)) return { steps: [], result };
  const text = names
    .filter((name) => charsets.has(name))
    .reduce((edited, name) => switchLine(edited, name, `${name} ${charsets.get(name)}`, isWanted), textOf(file));
  return {
    steps: [...planWrite(file, text).steps, supervised(sh`exec locale-gen`), sh`exec locale -a`],
    result,
    // locale-gen succeeds even when it could not compile a locale.
    finish(replies) {
      const listed = linesOf(replies.at(-1)?.stdout ?? '');
      const missing = isWanted ? names.filter((name) => !isGenerated(name, listed)) : [];
      if (missing.length === 0) return {};
      throw new ModuleFailure(`locale-gen did not generate ${missing.join(', ')}: ${replies.at(-2)?.stderr}`, result);
    },
  };
}

export default defineModule({
  doc: 'Generates and removes locales, on Debian, Ubuntu and Arch.',
  options,
  readsAhead: true,
  fallback: { when: 'on an old Ubuntu, which has no /etc/locale.gen' },
  read,
  decide,
});
