import { posix } from 'node:path';
import {
  absolute,
  execChecksum,
  follows,
  joinPath,
  labelParts,
  operand,
  type PlainObject,
  parentOf,
  type Settings,
} from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  type HostFile,
  ModuleFailure,
  type ReadOnlyHost,
  readFile,
  sh,
} from 'fettle/plugin';
import { off, on, unset } from '../shared/specs.ts';
import { checksumAlgorithmOption, statusFields } from './shared/status-fields.ts';

const options = defineOptions({
  path: { type: 'path', required: true, aliases: ['dest', 'name'], doc: 'The file to describe.' },
  follow: off('Describe what a link leads to.'),
  get_checksum: on("Give a regular file's `checksum`."),
  ...checksumAlgorithmOption,
  get_mime: {
    ...on("Give `mimetype` and `charset`, from the host's `file`."),
    aliases: ['mime', 'mime_type', 'mime-type'],
  },
  get_attributes: { ...on('Give the flags that lsattr shows.'), aliases: ['attr', 'attributes'] },
  get_selinux_context: off('Give the SELinux label.'),
  get_md5: { ...unset('Give `md5` too, as Ansible did before 2.9.'), deprecated: 'use checksum_algorithm: md5.' },
});
type Args = ArgsOf<typeof options>;

const FLAG_NAMES: Record<string, string> = {
  A: 'noatime',
  a: 'append',
  c: 'compressed',
  C: 'nocow',
  d: 'nodump',
  D: 'dirsync',
  e: 'extents',
  E: 'encrypted',
  h: 'blocksize',
  i: 'immutable',
  I: 'indexed',
  j: 'journalled',
  N: 'inline',
  s: 'zero',
  S: 'synchronous',
  t: 'notail',
  T: 'blockroot',
  u: 'undelete',
  X: 'compressedraw',
  Z: 'compresseddirty',
};

/** No program is started for an answer that is known: `file` alone takes longer than all the rest. */
function extraScripts({ path, follow, get_mime, get_attributes, get_md5 }: Args) {
  const p = operand(path);
  const mime = sh`command -v file >/dev/null && if [ -h ${p} ]; then [ -e ${p} ] && echo 'inode/symlink; charset=binary'
elif [ -d ${p} ] && [ ! -u ${p} ] && [ ! -g ${p} ] && [ ! -k ${p} ]; then echo 'inode/directory; charset=binary'
else file -b --mime-type --mime-encoding ${p}; fi`;
  return [
    sh`[ -r ${p} ] && printf r; [ -w ${p} ] && printf w; [ -x ${p} ] && printf x`,
    follow ? sh`:` : sh`[ -h ${p} ] && readlink -f ${p}`,
    get_mime ? mime : sh`:`,
    get_attributes ? sh`[ ! -h ${p} ] && lsattr -vd ${p}` : sh`:`,
    get_md5 ? sh`[ -f ${p} ] && (${execChecksum} md5) <${p}` : sh`:`,
  ];
}

function describe(file: HostFile, args: Args, settings: Settings): PlainObject {
  const [access = '', resolved, mime = '', flags = '', md5] = file.extras;
  const { status, link, path } = file;
  if (!status) {
    if (file.ancestor?.isClosed) throw new ModuleFailure('Permission denied');
    if (file.ancestor?.isFile) throw new ModuleFailure('Not a directory');
    return { exists: false };
  }
  return {
    exists: true,
    ...statusFields(path, status),
    blocks: status.blocks,
    disk_usage_bytes: follows(settings, 'noDiskUsage') ? undefined : Number(status.blocks) * 512,
    block_size: status.blockSize,
    device_type: status.deviceType,
    readable: access.includes('r'),
    writeable: access.includes('w'),
    executable: access.includes('x'),
    ...(link && !args.follow && { lnk_source: resolved || lexicalTarget(file, link.target), lnk_target: link.target }),
    checksum: file.checksum,
    md5: md5?.slice(0, 32) || undefined,
    ...(args.get_mime && mimeFields(mime)),
    ...(args.get_attributes && flagFields(flags)),
    selinux_context: args.get_selinux_context
      ? status.label
        ? labelParts(status.label)
        : [null, null, null]
      : undefined,
  };
}

/** For a link into a directory that does not exist, which readlink cannot resolve. */
function lexicalTarget({ path, platform }: HostFile, target: string): string {
  return posix.resolve(absolute(joinPath(parentOf(path), target), platform));
}

function mimeFields(output: string): PlainObject {
  const [, mimetype = 'unknown', charset = 'unknown'] = /^(.+); charset=(\S+)/.exec(output) ?? [];
  return { mimetype, charset };
}

function flagFields(output: string): PlainObject {
  const [, version = null, letters = ''] = /^\s*(\d+)\s+(\S+)/.exec(output) ?? [];
  const attr_flags = letters.replaceAll('-', '');
  return { version, attr_flags, attributes: [...attr_flags].flatMap((flag) => FLAG_NAMES[flag] ?? []) };
}

/** A link that cannot be resolved leads either into a missing directory, or round in a circle. */
async function refuseLoop(host: ReadOnlyHost, path: string): Promise<void> {
  const { stderr } = await host.probe(sh`exec stat -L ${operand(path)}`);
  if (/levels of symbolic links|link loop/.test(stderr)) throw new ModuleFailure('Too many levels of symbolic links');
}

export default defineModule({
  doc: 'Describes a file: its type, owner, permissions, times and checksum.',
  async: 'detaches',
  options,
  readsAhead: true,
  supportsCheck: true,
  async run(args, { host, controller }) {
    const file = await readFile(host, args.path, {
      follow: args.follow,
      checksum: args.get_checksum ? args.checksum_algorithm : undefined,
      extras: extraScripts(args),
      statusFirst: true,
    });
    if (file.link && !file.status && !file.ancestor) await refuseLoop(host, args.path);
    return { stat: describe(file, args, controller.settings) };
  },
});
