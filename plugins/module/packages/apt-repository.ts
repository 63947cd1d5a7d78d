import { posix } from 'node:path';
import {
  type ArgsOf,
  bytesToText,
  converge,
  defineModule,
  defineOptions,
  type HostFile,
  ModuleFailure,
  type ModuleResult,
  type Plan,
  planRemove,
  planWrite,
  type ReadOnlyHost,
  readFile,
  sh,
  type TaskContext,
  textOf,
} from 'fettle/plugin';
import { on, presence } from '../shared/specs.ts';
import { cacheRetryOptions, updateCache } from './apt/cache.ts';
import { fileNameFor, hasSource, parseEntry, tidied, withoutSource, withSourceEnabled } from './apt/sources.ts';
import { readAll } from './shared/many-files.ts';

export const options = defineOptions({
  repo: { type: 'str', required: true, doc: 'A line of sources.list, or ppa:owner/name.' },
  state: presence('Whether some file has the line.'),
  filename: {
    type: 'str',
    doc: 'The file in sources.list.d for a new line, without .list. Named after the address otherwise.',
  },
  mode: { type: 'raw', doc: 'The permissions of the file that gets the line. A new one has 0644 otherwise.' },
  codename: { type: 'str', doc: "The release to take from a PPA, in place of the host's own." },
  update_cache: {
    ...on('Fetch the package lists after a change, and undo the change if that fails.'),
    aliases: ['update-cache'],
  },
  ...cacheRetryOptions,
  validate_certs: on("Check certificates when fetching a PPA's key."),
  install_python_apt: { ...on("Install Python's apt library."), noEffect: 'No library is needed.' },
});

type Args = ArgsOf<typeof options>;

const FOLDER = '/etc/apt/sources.list.d';

interface Wanted {
  readonly source: string;
  /** Another way to write it, which counts as the same. */
  readonly formerSource?: string;
  readonly fileName: string;
  readonly prepare?: (validateCerts: boolean, context: TaskContext) => Promise<void>;
}

async function run(args: Args, context: TaskContext): Promise<ModuleResult> {
  const { host } = context;
  const wanted = await wantedOf(args, host);
  const sources = [wanted.source, wanted.formerSource ?? wanted.source];
  const fields = { repo: args.repo, state: args.state, sources_added: [], sources_removed: [] };
  const lists = await readAll(host, sh`/etc/apt/sources.list ${FOLDER}/*.list`);
  const isThere = [...lists.values()].some((bytes) => hasSource(bytesToText(bytes), sources, true));
  if (isThere === (args.state === 'present')) return { ...fields, diff: [] };

  const prepare = () => args.state === 'present' && wanted.prepare?.(args.validate_certs, context);
  const home = posix.resolve(FOLDER, `${args.filename ?? wanted.fileName}.list`);
  let before: HostFile[] = [];
  const read = async () => {
    before = await readFiles(host, [...new Set([...lists.keys(), home])]);
    return before;
  };
  const plan = (files: HostFile[]) => ({ ...decide(files, sources, home, args), prepare });
  const result = await converge({ read, decide: plan }, args, context);
  if (result.changed && args.update_cache) {
    await updateCache(args, context).catch(async (error: unknown) => {
      await restore(before, context);
      throw error;
    });
  }
  return { ...fields, ...result, ...(!context.diff && { diff: [] }) };
}

async function wantedOf({ repo, codename }: Args, host: ReadOnlyHost): Promise<Wanted> {
  if (repo.startsWith('ppa:')) return (await import('./apt/ppa.ts')).expandPpa(repo.trim(), codename, host);
  const entry = parseEntry(repo);
  if (!entry?.enabled) {
    throw new ModuleFailure(`Invalid repository string: ${repo}`, {}, 'a source starts with deb or deb-src');
  }
  return { source: entry.source, fileName: fileNameFor(entry.source) };
}

const readFiles = (host: ReadOnlyHost, paths: readonly string[]) =>
  Promise.all(paths.map((path) => readFile(host, path, { content: true, follow: true })));

function decide(files: readonly HostFile[], sources: string[], home: string, args: Args): Plan {
  const [source = ''] = sources;
  const isAnywhere = (enabled: boolean) =>
    files.some((file) => hasSource(textOf(file), enabled ? sources : [source], enabled));
  if (isAnywhere(true) === (args.state === 'present')) return { steps: [] };
  const isSwitchedOff = isAnywhere(false);
  const edit = (file: HostFile) => {
    if (args.state === 'absent') return withoutSource(textOf(file), sources);
    if (isSwitchedOff) return withSourceEnabled(textOf(file), source);
    return tidied(textOf(file)) + (file.path === home ? `${source}\n` : '');
  };
  const edits = files.map((file) => ({ file, text: edit(file) })).filter(({ file, text }) => text !== textOf(file));
  const plans = edits.map(({ file, text }) =>
    text
      ? planWrite(file, text, {
          mode: file.path === home ? args.mode : undefined,
          defaultMode: '0644',
          createParents: true,
        })
      : planRemove(file),
  );
  const added = edits.filter(({ file }) => !file.status);
  const removed = edits.filter(({ text }) => !text);
  const result = {
    sources_added: added.map(({ file }) => file.path),
    sources_removed: removed.map(({ file }) => file.path),
  };
  // As in Ansible, the diff has only the files that come or go.
  const diff = [...added, ...removed].map(({ file, text }) => ({
    before: textOf(file),
    after: text,
    beforeHeader: file.status ? file.path : '/dev/null',
    afterHeader: text ? file.path : '/dev/null',
  }));
  return { steps: plans.flatMap(({ steps }) => steps), result, diff };
}

/** A source that apt cannot fetch would break every later update. */
async function restore(before: readonly HostFile[], context: TaskContext): Promise<void> {
  const paths = before.map(({ path }) => path);
  const undo = (file: HostFile, i: number) => {
    const { content, status } = before[i] ?? {};
    return (content ? planWrite(file, content, { mode: status?.mode }) : planRemove(file)).steps;
  };
  const read = (host: ReadOnlyHost) => readFiles(host, paths);
  await converge({ read, decide: (files) => ({ steps: files.flatMap(undo) }) }, undefined, context);
}

export default defineModule({
  doc: 'Adds or removes a one-line apt source.',
  options,
  readsAhead: true,
  supportsCheck: true,
  run,
});
