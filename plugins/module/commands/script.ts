import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expandPath, makeTemporaryFile, shellSplit, temporaryFolders, writtenWords } from 'fettle/internal';
import { type ArgsOf, defineModule, defineOptions, ModuleFailure, Script, sh } from 'fettle/plugin';
import { resultOf, runRaw } from './raw.ts';

const options = defineOptions(
  {
    cmd: { type: 'str', required: true, doc: "The script's path on the controller, then its arguments." },
    chdir: { type: 'str', doc: 'The absolute directory to run it in.' },
    creates: { type: 'str', doc: 'Do not run it if this path exists.' },
    removes: { type: 'str', doc: 'Run it only if this path exists.' },
    executable: { type: 'str', doc: 'The interpreter to run it with.' },
    decrypt: { type: 'bool', default: true, doc: 'Decrypt the script if it is a vault.' },
  },
  { freeForm: 'cmd' },
);
type Args = ArgsOf<typeof options>;

async function reasonToSkip(exists: (path: string) => Promise<boolean>, { creates, removes }: Args) {
  const [created, present] = await Promise.all([creates && exists(creates), removes && exists(removes)]);
  if (created) return `${creates} exists, matching creates option`;
  return removes && !present ? `${removes} does not exist, matching removes option` : undefined;
}

/** Saves standard input as `name`, runs `line` and removes the copy. */
const saveAndRun = (name: string, folders: string[], needsExec: boolean, line: Script) => sh`
  ${makeTemporaryFile(name, folders, needsExec)}
  cat >"$fettle_script" || exit 126
  exec </dev/null
  (${line}
  )`;

export default defineModule({
  doc: 'Copies a script from the controller to the host, runs it there and removes it.',
  controllerFile: { folder: 'files', options: ['cmd', '_raw_params'], isFirstWord: true },
  invocation: false,
  runsOn: ['posix', 'powershell'],
  async: 'never',
  options,
  supportsCheck: true,

  async run(args, context) {
    const { cmd, chdir, executable = '', creates, removes, decrypt } = args;
    const { host, check, controller } = context;
    const windows = (await context.sessionKind()) === 'powershell' ? await import('./windows-script.ts') : undefined;
    const exists = async (path: string) =>
      windows?.existsOnWindows(path, context) ??
      (await host.probe(sh`[ -e ${await expandPath(host, path)} ]`)).rc === 0;
    const reason = await reasonToSkip(exists, args);
    if (reason) return { skipped: 'early', msg: reason };
    if (chdir && !windows && !chdir.startsWith('/')) {
      throw new ModuleFailure(`chdir ${chdir} must be an absolute path for a Unix-aware remote node`);
    }
    const [word = ''] = writtenWords(cmd);
    const source = context.findFile('files', shellSplit(word)[0] ?? '');
    if (check && !creates && !removes) return { skipped: 'early', msg: 'Check mode is not supported for this task.' };
    if (check) return { changed: true };

    const stdin = decrypt ? controller.files.readBytes(source) : readFileSync(source);
    const rest = cmd.slice(cmd.indexOf(word) + word.length);
    if (windows) {
      const script = { name: basename(source), bytes: stdin, chdir, executable, arguments: rest };
      return resultOf(await windows.runOnWindows(script, context));
    }
    // As in Ansible, the interpreter and the arguments are shell code.
    const invocation = new Script(`${executable} "$fettle_script"${rest}`);
    const line = chdir ? sh`cd ${chdir} && ${invocation}` : invocation;
    const program = saveAndRun(basename(source), await temporaryFolders(context), !executable, line);
    const { executable: shell = '/bin/sh' } = await context.connectionDetails();
    return runRaw({ argv: [shell, '-c', program.text], stdin }, context);
  },
});
