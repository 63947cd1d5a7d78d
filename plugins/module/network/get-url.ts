import { posix } from 'node:path';
import { describeStatus, joinPath, type PlainObject, Scratch } from 'fettle/internal';
import {
  type ArgsOf,
  backupOption,
  bytesToText,
  converge,
  defineModule,
  defineOptions,
  fileOptions,
  ModuleFailure,
  type ModuleResult,
  planAttributes,
  type ReadOnlyHost,
  readFile,
  sh,
  type TaskContext,
} from 'fettle/plugin';
import { addCacheHeaders, checksumOnHost, place, withoutDiff } from '../shared/downloaded.ts';
import { isSuccess, NO_ANSWER } from '../shared/http/exchange.ts';
import { fileNameOf } from '../shared/http/file-name.ts';
import { RequestHeaders, requestOptions } from '../shared/http/options.ts';
import { describe, type Response, request } from '../shared/http/request.ts';
import { type Checksum, resolveChecksum } from './checksums.ts';

export const options = defineOptions(
  {
    url: { type: 'str', required: true, doc: 'What to download: an http, https, ftp or file URL.' },
    dest: {
      type: 'path',
      required: true,
      doc: "The file to write. In a directory, the file takes the server's name for it and is always downloaded.",
    },
    checksum: {
      type: 'str',
      default: '',
      doc: 'algorithm:digest, or algorithm:URL of a list of digests. A dest that matches is not downloaded again.',
    },
    sha256sum: { type: 'str', deprecated: 'write checksum: sha256:DIGEST.', doc: 'A SHA-256 digest.' },
    force: { type: 'bool', default: false, doc: 'Download even if dest is newer than what the server has.' },
    headers: { type: 'dict', doc: 'Further request headers.' },
    timeout: { type: 'int', default: 10, doc: 'Seconds of silence after which to give up.' },
    tmp_dest: { type: 'path', doc: 'The directory that holds the download until it is complete.' },
    url_username: { type: 'str', aliases: ['username'], doc: 'The user for Basic or Digest authentication.' },
    ...requestOptions,
    ...backupOption,
    ...fileOptions,
  },
  { mutuallyExclusive: [['checksum', 'sha256sum']] },
);

type Args = ArgsOf<typeof options>;

async function getUrl(args: Args, scratch: Scratch, context: TaskContext): Promise<ModuleResult> {
  const written = args.sha256sum ? `sha256:${args.sha256sum}` : args.checksum;
  const fetchText = async (url: string) => {
    const response = await request({ url, headers: headersOf(args), settings: args }, scratch, context);
    if (!isSuccess(response)) throw requestFailure(response, { url, dest: args.dest });
    return bytesToText(response.body);
  };
  const wanted = written ? await resolveChecksum(written, args.url, fetchText) : undefined;
  const existing = await readFile(context.host, args.dest, {
    follow: true,
    checksum: wanted?.algorithm,
    attributes: args,
  });
  const keepContent = () =>
    converge({ read: async () => existing, decide: (file) => withoutDiff(planAttributes(file, args)) }, args, context);

  const isVerified = wanted !== undefined && existing.checksum === wanted.digest;
  if (isVerified && !args.force) {
    const kept = await keepContent();
    const msg = kept.changed ? 'file already exists but file attributes changed' : 'file already exists';
    return { ...kept, msg, checksum_dest: null, checksum_src: null };
  }
  // In check mode, a file that is known to need writing is not downloaded.
  const isPreview = context.check && (!existing.status || (existing.status.type === 'file' && !!wanted && !isVerified));
  const headers = headersOf(args);
  addCacheHeaders(headers, existing, args.force || (!!wanted && existing.status?.type === 'file'));
  const saveTo = isPreview ? undefined : await scratch.newPath();
  const method = isPreview ? 'HEAD' : 'GET';
  const response = await request({ url: args.url, method, headers, saveTo, settings: args }, scratch, context);
  const fields = { msg: describe(response), status_code: response.status };
  if (response.status === 304) return { ...(await keepContent()), ...fields };
  if (response.status !== 200 && response.status !== null) {
    throw requestFailure(response, { url: args.url, dest: args.dest, ...describeStatus(existing.status) });
  }
  if (!saveTo) return { changed: true, ...describeStatus(existing.status), msg: fields.msg, checksum_dest: null };

  const dest = existing.status?.type === 'directory' ? joinPath(args.dest, fileNameOf(response)) : args.dest;
  return { ...(await install(saveTo, dest, wanted, args, context)), ...fields };
}

const isFolder = async (host: ReadOnlyHost, path: string) => (await host.probe(sh`[ -d ${path} ]`)).rc === 0;

const headersOf = (args: Args) => new RequestHeaders(args.headers);

async function install(
  path: string,
  dest: string,
  wanted: Checksum | undefined,
  args: Args,
  context: TaskContext,
): Promise<ModuleResult> {
  const { host } = context;
  const folder = dest.endsWith('/') ? dest.replace(/\/+$/, '') : posix.dirname(dest);
  const [checksum, md5sum, digest, hasFolder] = await Promise.all([
    checksumOnHost(host, path, 'sha1'),
    // A host in FIPS mode has no MD5.
    checksumOnHost(host, path, 'md5').catch(() => null),
    wanted && checksumOnHost(host, path, wanted.algorithm),
    isFolder(host, folder),
  ]);
  const fields = { url: args.url, dest, src: path, checksum_src: checksum, checksum_dest: null };
  if (!hasFolder) throw new ModuleFailure(`Destination ${folder} does not exist`, fields);
  if (wanted && digest !== wanted.digest) {
    throw new ModuleFailure(`The checksum for ${dest} did not match ${wanted.digest}; it was ${digest}.`, fields);
  }
  const { result, oldChecksum } = await place({ path, checksum }, dest, args, context);
  return { ...result, ...fields, checksum_dest: oldChecksum, md5sum };
}

function requestFailure(response: Response, fields: PlainObject): ModuleFailure {
  if (response.status === NO_ANSWER) return new ModuleFailure(describe(response), fields);
  return new ModuleFailure('Request failed', { ...fields, status_code: response.status, response: describe(response) });
}

export default defineModule({
  doc: 'Downloads a file to the host.',
  options,
  fallback: { when: 'for what a host without curl cannot do, and for rare checksum algorithms' },
  supportsCheck: true,
  async run(args, context) {
    const started = Date.now();
    if (args.tmp_dest && !(await isFolder(context.host, args.tmp_dest))) {
      throw new ModuleFailure(`${args.tmp_dest} directory does not exist.`, { elapsed: 0 });
    }
    const { tmp_dest } = args;
    const get = (scratch: Scratch) => getUrl(args, scratch, context);
    const result = await (tmp_dest ? Scratch.with(context.host, () => [tmp_dest], get) : Scratch.forTask(context, get));
    return { url: args.url, dest: args.dest, ...result, elapsed: Math.floor((Date.now() - started) / 1000) };
  },
});
