import { posix } from 'node:path';
import { absolute, carryOut, expandPath, joinPath, linesOf, Scratch, searchFile } from 'fettle/internal';
import {
  type Command,
  defineModule,
  type Host,
  ModuleFailure,
  quote,
  type Reply,
  sh,
  str,
  type TaskContext,
} from 'fettle/plugin';
import { askerHas } from '../../../connection/ssh/asker.ts';
import { CHANGED, ownFlags, rsyncFlags, transport, withoutQuiet } from './command.ts';
import { type Args, options } from './options.ts';

/** A path that already names another machine. */
const isElsewhere = (path: string) => /^[^/]+:/.test(path);

/** On the controller, a relative source is looked for as the task's other files are. */
async function nearPath(path: string, origin: Host, searchPath: readonly string[]): Promise<string> {
  if (isElsewhere(path)) return path;
  const expanded = await expandPath(origin, path);
  if (expanded.startsWith('/')) return expanded;
  const found = searchFile(searchPath, 'files', expanded) ?? absolute(expanded, await origin.platform());
  // Ansible tidies the path unless it is under files/, so that `.` is the directory and not what it holds.
  return found.endsWith(`/files/${expanded}`) ? found : posix.normalize(found);
}

/** ssh gets the password from a program of ours, and that from its environment, so it is in no argv and no file. */
async function passwordEnvironment(
  origin: Host,
  scratch: Scratch,
  password: string | undefined,
): Promise<Command['env']> {
  if (password === undefined) return undefined;
  const path = await scratch.newPath();
  const program = sh`#!/bin/sh
${askerHas('--server')} || exit 1
case $1 in *assword*) printf '%s\n' "$FETTLE_SSH_PASSWORD";; *) exit 1;; esac`;
  await origin.apply([sh`printf '%s\n' ${program.text} >${path} && chmod 700 ${path}`]);
  return { SSH_ASKPASS: path, SSH_ASKPASS_REQUIRE: 'force', DISPLAY: ':0', FETTLE_SSH_PASSWORD: password };
}

/** The paths as rsync is to see them. `prefix` names the host, if that is another machine than `origin`. */
async function locate(args: Args, origin: Host, searchPath: readonly string[], prefix: string | undefined) {
  const near = (path: string) => nearPath(path, origin, []);
  const far = (path: string) => (prefix === undefined || isElsewhere(path) ? near(path) : prefix + path);
  const isPush = args.mode === 'push';
  const [src, dest, link_dest] = await Promise.all([
    isPush ? nearPath(args.src, origin, searchPath) : far(args.src),
    isPush ? far(args.dest) : near(args.dest),
    args.link_dest && Promise.all(args.link_dest.map(near)),
  ]);
  if (link_dest?.some((folder) => dest.startsWith(joinPath(folder, '')))) {
    throw new ModuleFailure('Hardlinking into a subdirectory of the source would cause recursion');
  }
  return { src, dest, link_dest };
}

async function synchronize(args: Args, context: TaskContext) {
  const ends = await context.transferEnds();
  const { target, isFromController } = ends;
  const origin = target ? ends.origin : context.host;
  const usesDaemon = [args.src, args.dest].some((path) => path.startsWith('rsync://'));
  const remoteShell = target && !usesDaemon ? transport(target, ends, args) : undefined;
  const { src, dest, link_dest } = await locate(
    args,
    origin,
    isFromController ? context.searchPath : [],
    remoteShell?.prefix,
  );
  const program = str((await context.templar.settle(() => context.templar.variable('ansible_rsync_path'))) ?? 'rsync');
  const remoteRsync = !remoteShell && args.rsync_path ? [`--rsync-path=${args.rsync_path}`] : [];
  const flags = [...(remoteShell?.flags ?? remoteRsync), ...withoutQuiet(ownFlags(args, await origin.platform()))];
  // remote_tmp is the host's, and rsync may run elsewhere.
  const folders = async () => [(await origin.platform()).env.get('TMPDIR') || '/var/tmp', '/tmp'];
  const { argv, reply } = await Scratch.with(origin, folders, async (scratch) => {
    const env = await passwordEnvironment(origin, scratch, remoteShell && target?.password);
    const attempt = (isTrial: boolean) => {
      const own = rsyncFlags({ ...args, link_dest }, isTrial);
      const argv = [program, ...own, ...flags, `--out-format=${CHANGED}%i %n%L`, src, dest];
      return { command: { argv, env }, judge: (reply: Reply) => ({ argv, reply }) };
    };
    return carryOut({ ...attempt(false), dryRun: attempt(true) }, context, origin);
  });
  if (reply.unstarted) throw new ModuleFailure(`synchronize needs the program ${program} where the transfer starts`);
  return { cmd: argv.map(quote).join(' '), reply };
}

export default defineModule({
  doc: 'Mirrors files between the controller and the host with rsync.',
  async: 'never',
  options,
  supportsCheck: true,
  async run(args, context) {
    // An empty path would stand for the working directory.
    if (!args.src || !args.dest) throw new ModuleFailure('src and dest must not be empty');
    const { cmd, reply } = await synchronize(args, context);
    const { rc } = reply;
    if (rc !== 0) throw new ModuleFailure(reply.stderr, { rc, cmd });
    const output = reply.stdout;
    const msg = output.replaceAll(CHANGED, '');
    // With link_dest every file is listed, and an unchanged one has no letter after its kind.
    const changed = args.link_dest
      ? new RegExp(`^created directory|^${CHANGED}(?![.h]. {9})`, 'm').test(output)
      : output.includes(CHANGED);
    if (changed) context.addDiff({ prepared: msg });
    return { changed, msg, rc, cmd, stdout_lines: linesOf(msg) };
  },
});
