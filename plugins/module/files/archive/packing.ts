import {
  absolute,
  execChecksum,
  firstProgram,
  parseChecksum,
  type Scratch,
  type StreamedContent,
} from 'fettle/internal';
import { type Host, type HostFile, type Script, StepFailed, sh, textToBytes, Unsupported } from 'fettle/plugin';
import type { Args } from './options.ts';
import type { Sources } from './sources.ts';

const COMPRESSORS = { gz: 'gzip', bz2: 'bzip2', xz: 'xz' } as const;

/** A pipeline that fails if either side does. Not every shell has pipefail. */
const piped = (from: Script, to: Script) =>
  sh`{ status=$({ { (${from}); echo $? >&4; } | (${to}) >&5; } 4>&1) && [ "$status" = 0 ]; } 5>&1`;

async function requireProgram(host: Host, program: string): Promise<void> {
  if (await firstProgram(host, [program])) return;
  throw new Unsupported(`archive needs the program ${program}, which the host does not have`, `install ${program}`);
}

async function checksumOfOutput(host: Host, script: Script): Promise<string> {
  const summing = piped(script, sh`${execChecksum} sha1`);
  return parseChecksum(await host.query(script.input ? summing.withInput(script.input) : summing));
}

function nameList({ members }: Sources, separator: string): Buffer {
  const odd = members.find(({ name }) => name.includes(separator));
  if (odd) throw new Unsupported(`zip cannot pack a name that holds a newline: ${odd.path}`);
  return textToBytes(members.map(({ name }) => name + separator).join(''));
}

/** Prints what is then compressed: a tar archive, or the one file. The same files always give the same bytes. */
function uncompressed(sources: Sources, { format }: Args, { platform }: HostFile): Script {
  if (!sources.isArchive && format !== 'tar') return sh`cat <${sources.members[0]?.path ?? ''}`;
  const enter = sh`cd -P ${absolute(sources.root, platform)} || exit`;
  // Not every BusyBox can read the names from a file.
  if (sources.tar === 'busybox')
    return sh`${enter}; tar -cf - --no-recursion -- ${sources.members.map(({ name }) => name)}`;
  const tar = sh`tar -cf - ${sources.tar === 'gnu' ? '--format=gnu' : []} --no-recursion --null -T -`;
  return sh`${enter}; ${tar}`.withInput(nameList(sources, '\0'));
}

/** What `dest` should hold. If it has the same files, however they were compressed, that is its own checksum. */
export async function packedContent(
  host: Host,
  sources: Sources,
  file: HostFile,
  args: Args,
  scratch: Scratch,
): Promise<StreamedContent> {
  if (args.format === 'zip') return zipped(host, sources, scratch);
  const plain = uncompressed(sources, args, file);
  if (args.format === 'tar') {
    const checksum = file.status ? await checksumOfOutput(host, plain) : undefined;
    return { producer: plain, input: plain.input, checksum };
  }
  const program = COMPRESSORS[args.format];
  const unlessDamaged = (error: unknown) => (error instanceof StepFailed ? undefined : Promise.reject(error));
  const [, present, wanted] = await Promise.all([
    requireProgram(host, program),
    file.status && checksumOfOutput(host, sh`${program} -dc <${file.realPath}`).catch(unlessDamaged),
    file.status && checksumOfOutput(host, plain),
  ]);
  const checksum = present && present === wanted ? file.checksum : undefined;
  return { producer: piped(plain, sh`${program} -c`), input: plain.input, checksum };
}

/** zip needs a file that it can seek in. Without -MM it leaves out what it cannot find, and succeeds. */
async function zipped(host: Host, sources: Sources, scratch: Scratch): Promise<StreamedContent> {
  await requireProgram(host, 'zip');
  const path = await scratch.newPath('.zip');
  const making = sh`cd -P ${absolute(sources.root, await host.platform())} && LC_ALL=C.UTF-8 zip -q -X -MM -nw ${path} -@ >&2 && ${execChecksum} sha1 <${path}`;
  const checksum = parseChecksum(await host.query(making.withInput(nameList(sources, '\n'))));
  return { producer: sh`exec cat ${path}`, checksum };
}
