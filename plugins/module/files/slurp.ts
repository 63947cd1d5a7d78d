import { isUtf8 } from 'node:buffer';
import { bytesToText, defineModule, defineOptions, ModuleFailure, sh, str } from 'fettle/plugin';
import { LARGEST_READ_AHEAD } from './shared/read-ahead.ts';

const options = defineOptions({
  src: { type: 'path', required: true, aliases: ['path'], doc: 'The file on the host to read.' },
  armor: { type: 'bool', default: true, doc: 'Give the content as base64, and not as UTF-8 text.' },
});

/** The result is one string, and Node's strings end at 512 MB. */
const LARGEST = 256 * 1024 * 1024;

/** Reading a pipe, a device or one of these may use up what it holds, or give something new each time. */
const KERNEL_FILE = /^\/+(proc|sys|dev)\//;
const NOT_STORED_RC = 69;
const ONLY_IF_STORED = sh`[ -f "$f" ] || exit ${NOT_STORED_RC}`;
const PROBLEMS: Record<number, string> = {
  66: 'File not found',
  67: 'Source is a directory and must be a file',
  68: 'File is not readable',
};

function asText(bytes: Buffer, source: string) {
  if (!isUtf8(bytes)) throw new ModuleFailure(`${source} is not UTF-8 text`, {}, 'leave armor on');
  return { content: bytesToText(bytes), source, encoding: 'utf-8' };
}

export default defineModule({
  doc: 'Reads a file from the host, as base64.',
  options,
  runsOn: ['posix', 'powershell'],
  readsAhead: true,
  async: 'detaches',
  supportsCheck: true,
  async run({ src, armor }, context) {
    if ((await context.sessionKind()) === 'powershell') {
      const result = await context.runModule('ansible.windows.slurp', { src });
      return armor ? result : asText(Buffer.from(str(result.get('content') ?? ''), 'base64'), src);
    }
    const read = (limit: number, guard = sh``) =>
      context.host.probe(sh`f=${src}
[ -e "$f" ] || exit 66; [ ! -d "$f" ] || exit 67; [ -r "$f" ] || exit 68
${guard}
exec head -c ${limit + 1} <"$f"`);
    const early = !KERNEL_FILE.test(src) && (await read(LARGEST_READ_AHEAD, ONLY_IF_STORED));
    const isWhole = early && early.rc !== NOT_STORED_RC && early.stdoutBytes.length <= LARGEST_READ_AHEAD;
    if (!isWhole) context.inTurnOnly();
    const { rc, stdoutBytes, stderr } = isWhole ? early : await read(LARGEST);
    if (rc !== 0) throw new ModuleFailure(`${PROBLEMS[rc] ?? `Unable to slurp file (${stderr})`}: ${src}`);
    if (stdoutBytes.length > LARGEST)
      throw new ModuleFailure(`${src} is larger than 256 MB`, {}, 'use fetch, which streams');
    if (!armor) return asText(stdoutBytes, src);
    return { content: stdoutBytes.toString('base64'), source: src, encoding: 'base64' };
  },
});
