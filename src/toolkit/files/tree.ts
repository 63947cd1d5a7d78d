import { type ReadOnlyHost, StepFailed } from '../../session/host.ts';
import { joinScripts, type Script, sh } from '../../session/script.ts';
import { bytesToText } from '../../text/bytes.ts';
import { notUnderstood } from '../failures.ts';
import { NOT_FOUND_RC } from '../programs.ts';
import { type ChecksumAlgorithm, checksumFiles } from './checksum.ts';
import { absolute, joinPath, operand } from './paths.ts';
import { type FileStatus, listFormat, parseStatus, STATUS_PATTERN } from './status.ts';

// Many files at once. A status from here has the ids of the owner and group, but not their names.

export interface TreeEntry {
  /** Relative to the root. */
  readonly name: string;
  /** Joined to the root as that was given. */
  readonly path: string;
  readonly status: FileStatus;
}

export interface Tree {
  /** Each directory comes before what it holds. The root is not among them. */
  readonly entries: readonly TreeEntry[];
  /** What the host said about the parts that it could not read. */
  readonly errors: string;
}

export interface TreeOptions {
  /** Enter links to directories. */
  readonly follow?: boolean;
  /** Describe what links lead to. */
  readonly dereference?: boolean;
  readonly depth?: number;
}

const NO_FOLDER_RC = 66;

/** Only a relative path waits for the login, to learn where it starts. */
const forCd = async (host: ReadOnlyHost, path: string) =>
  path.startsWith('/') ? path : absolute(path, await host.platform());

/** Everything below a directory, in one round trip. Null when the path is not a directory. */
export async function listTree(host: ReadOnlyHost, root: string, options: TreeOptions = {}): Promise<Tree | null> {
  const depth = options.depth === undefined ? [] : ['-maxdepth', options.depth];
  const stat = sh`stat ${options.dereference ? '-L' : []} ${listFormat(await host.system())}`;
  const script = sh`[ -d ${root} ] || exit ${NO_FOLDER_RC}
[ -x ${root} ] || { echo 'find: .: Permission denied' >&2; exit 1; }
cd -P ${await forCd(host, root)} && exec find ${options.follow ? '-L' : []} . -mindepth 1 ${depth} -exec ${stat} {} +`;
  const reply = await host.probe(script);
  if (reply.rc === NO_FOLDER_RC) return null;
  const errors = reply.stderr;
  // Each part that cannot be read is named, from the dot. Any other failure is that of find or stat as a whole.
  if (reply.rc !== 0 && !/[ '"]\.[/:'"]/.test(errors)) throw new StepFailed(script, reply.withoutStdout());
  const entries = Array.from(parseListing(reply.stdoutBytes), ([found, status]) => {
    const name = found.slice('./'.length);
    return { name, path: joinPath(root, name), status };
  });
  return { entries, errors };
}

const RECORD = new RegExp(`(${STATUS_PATTERN})(.*?)//\\n`, 'gsy');

function parseListing(output: Buffer): Map<string, FileStatus> {
  const text = bytesToText(output);
  const records = [...text.matchAll(RECORD)];
  const rest = text.slice(records.reduce((length, [record]) => length + record.length, 0));
  if (rest) throw notUnderstood('stat', rest.slice(0, 200));
  return new Map(records.map(([, status = '', path = '']) => [path, parseStatus(status)]));
}

/** Well below any system's limit, even if each character takes three bytes. */
const LONGEST_ARGUMENTS = 30_000;

/** Splits paths so that each part fits on one command line. */
export function inBatches(paths: readonly string[]): string[][] {
  const batches: string[][] = [];
  let length = LONGEST_ARGUMENTS;
  for (const path of paths) {
    length += path.length + 9;
    if (length > LONGEST_ARGUMENTS) {
      batches.push([]);
      length = path.length;
    }
    batches.at(-1)?.push(operand(path));
  }
  return batches;
}

/** Runs a command on the paths from within a folder. A missing path or folder is not an error. */
async function askAbout(
  host: ReadOnlyHost,
  folder: string,
  command: Script,
  paths: readonly string[],
): Promise<Buffer> {
  if (paths.length === 0) return Buffer.alloc(0);
  const calls = inBatches(paths).map((batch) => sh`${command} ${batch}`);
  const script = sh`cd -P ${await forCd(host, folder)} 2>/dev/null || exit 0; ${joinScripts(calls)}`;
  const reply = await host.probe(script);
  if (reply.rc === NOT_FOUND_RC) throw new StepFailed(script, reply);
  return reply.stdoutBytes;
}

/** The status of each of the paths that exists. Relative ones start at `folder`. */
export async function statPaths(
  host: ReadOnlyHost,
  folder: string,
  paths: readonly string[],
): Promise<Map<string, FileStatus>> {
  const stat = sh`stat ${listFormat(await host.system())} 2>/dev/null`;
  const found = parseListing(await askAbout(host, folder, stat, paths));
  const known = new Map<string, FileStatus>();
  for (const path of paths) {
    const status = found.get(operand(path));
    if (status) known.set(path, status);
  }
  return known;
}

/** The checksum of each of the paths that is a readable file. Relative ones start at `folder`. */
export async function checksumPaths(
  host: ReadOnlyHost,
  folder: string,
  paths: readonly string[],
  algorithm: ChecksumAlgorithm = 'sha1',
): Promise<Map<string, string>> {
  const output = bytesToText(await askAbout(host, folder, sh`${checksumFiles} ${algorithm}`, paths.map(summed)));
  const start = /(\\?)([0-9a-f]+) [ *]?/y;
  const known = new Map<string, string>();
  let at = 0;
  // Names may hold newlines, which not every program escapes; so the output is read against the names that were asked for.
  for (const path of paths) {
    start.lastIndex = at;
    const [lead, escaped, digest] = start.exec(output) ?? [];
    if (lead === undefined || digest === undefined) break;
    const spellings = escaped ? escapedSpellings(summed(path)) : [summed(path)];
    const name = spellings.find((spelling) => output.startsWith(`${spelling}\n`, at + lead.length));
    if (name === undefined) continue;
    known.set(path, digest);
    at += lead.length + name.length + 1;
  }
  return known;
}

/** Some programs put a space or a star before a name and some do not, so no name may start with one. */
const summed = (path: string) => (/^[ *]/.test(path) ? `./${path}` : operand(path));

/** Only newer versions of GNU's escape a carriage return, and OpenSSL escapes only a newline. */
function escapedSpellings(path: string): string[] {
  const older = path.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
  return [older, older.replaceAll('\r', '\\r'), path.replaceAll('\n', '\\n')];
}
