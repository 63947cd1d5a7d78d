import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { create } from 'tar';
import { dumpJson } from '../../formats/json/index.ts';
import { isInside } from '../../machine/file-system.ts';
import { writeAtomically } from '../../machine/write-atomically.ts';
import { compareText } from '../../text/strings.ts';
import { fnmatch } from '../../values/fnmatch.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import type { Dict } from '../../values/value.ts';
import { dictAt, listAt, readDict, textAt } from '../shared/data.ts';
import { pathsIn } from '../shared/folders.ts';
import { isSemantic } from '../shared/versions.ts';
import { galaxyError, type Workshop } from '../shared/workshop.ts';
import { sha256Of } from './checksums.ts';
import { FILE_LIST, isBuilt, MANIFEST, readInfo, SOURCE_METADATA } from './metadata.ts';

const NEVER_PACKED = [MANIFEST, FILE_LIST, SOURCE_METADATA, 'galaxy.yaml', '.git'];
const LITTER = /(^|\/)(CVS|\.bzr|\.hg|\.git|\.svn|__pycache__|\.tox)(\/|$)|\.(pyc|retry)$|^tests\/output(\/|$)/;
const REQUIRED = ['namespace', 'name', 'version', 'readme', 'authors'];

/** Whether tools leave such a path behind in a collection. */
export const isLitter = (path: string): boolean => LITTER.test(path);

export async function buildCollection(
  source: string,
  options: { output: string; force?: boolean },
  workshop: Workshop,
) {
  const folder = workshop.scratch();
  assemble(source, folder, workshop);
  const { name, version } = readInfo(folder);
  if (!isSemantic(version)) throw galaxyError('bad-metadata', `"${version}" is not a semantic version, such as 1.0.0`);
  const target = join(options.output, archiveName({ name, version }));
  if (fs.existsSync(target) && !options.force) {
    throw galaxyError('file-exists', `${target} exists`, '--force replaces it');
  }
  const file = await pack(folder, workshop);
  fs.mkdirSync(options.output, { recursive: true });
  writeAtomically(target, fs.readFileSync(file), { mode: 0o644 });
  workshop.say(`Created collection for ${name} at ${target}`);
}

export const archiveName = ({ name, version }: { name: string; version: string }): string =>
  `${name.replace('.', '-')}-${version.replaceAll('/', '-')}.tar.gz`;

/** Gives an archive of a built collection. Its manifest comes first, where readers look for it. */
export async function pack(folder: string, workshop: Workshop): Promise<string> {
  const file = join(workshop.scratch(), 'collection.tar.gz');
  const paths = [...new Set([MANIFEST, FILE_LIST, ...pathsIn(folder)])];
  await create({ file, cwd: folder, gzip: true, portable: true, noDirRecurse: true }, paths.map(notAnInclude));
  return file;
}

/** To the tar library, `@name` means the entries of another archive. */
const notAnInclude = (path: string) => (path.startsWith('@') ? `./${path}` : path);

/** The folder itself if it is built, and otherwise a new one. */
export function builtForm(source: string, workshop: Workshop): string {
  if (isBuilt(source)) return source;
  const built = workshop.scratch();
  assemble(source, built, workshop);
  return built;
}

/** Turns a collection's source into its installed form, in an empty folder. */
function assemble(source: string, target: string, workshop: Workshop): void {
  const metadata = readSourceMetadata(source);
  const earlierBuilds = `${textAt(metadata, 'namespace')}-${textAt(metadata, 'name')}-*.tar.gz`;
  const ignored = [...NEVER_PACKED, earlierBuilds, ...listAt(metadata, 'build_ignore').map(str)];
  const root = fs.realpathSync(source);
  const copied = [...copyTree({ root, target, ignored, workshop }, '')];
  const describe = (name: string, from: string) => {
    const isFile = fs.statSync(join(from, name)).isFile();
    const [chksum_type, chksum_sha256] = isFile ? ['sha256', sha256Of(join(from, name))] : [null, null];
    return { name, ftype: isFile ? 'file' : 'dir', chksum_type, chksum_sha256, format: 1 };
  };
  const write = (name: string, data: PlainObject) =>
    fs.writeFileSync(join(target, name), dumpJson(fromPlain({ ...data, format: 1 }), { indent: 1 }));
  write(FILE_LIST, { files: ['.', ...copied].map((name) => describe(name, root)) });
  write(MANIFEST, { collection_info: collectionInfo(metadata), file_manifest_file: describe(FILE_LIST, target) });
}

function readSourceMetadata(source: string): Dict {
  const path = join(source, SOURCE_METADATA);
  if (!fs.existsSync(path)) throw galaxyError('not-a-collection', `there is no ${path}`);
  const metadata = readDict(path);
  const missing = REQUIRED.filter((key) => !metadata.has(key));
  if (missing.length > 0) throw galaxyError('bad-metadata', `${path} lacks ${missing.join(', ')}`);
  if (metadata.has('manifest')) {
    throw galaxyError('unsupported-option', `fettle does not support "manifest" in ${path}`, 'use build_ignore');
  }
  return metadata;
}

function collectionInfo(metadata: Dict): PlainObject {
  const texts = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, textAt(metadata, key) ?? null]));
  const lists = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, listAt(metadata, key)]));
  return {
    ...texts('namespace', 'name', 'version', 'readme', 'description', 'license_file'),
    ...lists('authors', 'tags', 'license'),
    ...texts('repository', 'documentation', 'homepage', 'issues'),
    dependencies: dictAt(metadata, 'dependencies'),
  };
}

interface Copy {
  readonly root: string;
  readonly target: string;
  readonly ignored: readonly string[];
  readonly workshop: Workshop;
}

function* copyTree(copy: Copy, folder: string): Generator<string> {
  for (const name of fs.readdirSync(join(copy.root, folder)).sort(compareText)) {
    const path = join(folder, name);
    if (isLitter(path) || copy.ignored.some((pattern) => fnmatch(path, pattern))) continue;
    const [from, to] = [join(copy.root, path), join(copy.target, path)];
    const stats = fs.lstatSync(from);
    if (stats.isDirectory()) {
      fs.mkdirSync(to);
      yield path;
      yield* copyTree(copy, path);
    } else if (stats.isFile()) {
      fs.copyFileSync(from, to);
      fs.chmodSync(to, stats.mode & 0o100 ? 0o755 : 0o644);
      yield path;
    } else if (stats.isSymbolicLink() && fs.existsSync(from) && isInside(copy.root, fs.realpathSync(from))) {
      fs.symlinkSync(relative(dirname(from), fs.realpathSync(from)) || '.', to);
      yield path;
    } else {
      const summary = `leaving out ${path}, which is not a file, a folder or a link within the collection`;
      copy.workshop.report({ severity: 'warning', code: 'collection-link', summary });
    }
  }
}
