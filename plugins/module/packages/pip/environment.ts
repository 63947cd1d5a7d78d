import { posix } from 'node:path';
import {
  commandFailure,
  concluded,
  type Decision,
  missingProgram,
  shellFunctions,
  shellSplit,
  TASK_ENVIRONMENT,
  underUmask,
} from 'fettle/internal';
import { ModuleFailure, type ReadOnlyHost, type Reply, type Script, sh, type TaskContext } from 'fettle/plugin';
import type { Interpreter } from './dependencies.ts';
import type { Args } from './options.ts';
import { type Installed, parseInstalled } from './requirements.ts';

/** The Python that a task installs into. */
export interface Environment {
  /** The command that runs its pip; undefined while the virtual environment is still to be made. */
  readonly pip?: readonly string[];
  /** Undefined when only pip can tell. */
  readonly installed?: ReadonlyMap<string, Installed>;
  readonly python?: Interpreter;
}

const pipCode = shellFunctions(import.meta.dirname, 'pip');

async function parseListing(listing: string, host: ReadOnlyHost) {
  const version = /\/lib\w*\/python(\d+\.\d+)(?:\/site-packages)?$/m.exec(listing)?.[1];
  return { installed: parseInstalled(listing), python: { version, kernel: (await host.system()).kernel } };
}

/** One round trip, which starts no pip: that alone takes longer than most plays. */
export async function readEnvironment(args: Args, context: TaskContext): Promise<Environment> {
  const { virtualenv, executable } = args;
  const { host } = context;
  if (executable) return { pip: [executable], ...(await listPath(host, pythonBehind(executable))) };
  if (virtualenv) return readVirtualenv(virtualenv, host);
  const python = await pythonOf(context);
  const found = await listPath(host, sh`${python}`);
  return found ? { pip: [...python, '-m', 'pip'], ...found } : { pip: ['pip3'] };
}

/** This starts no Python. */
async function readVirtualenv(path: string, host: ReadOnlyHost): Promise<Environment> {
  const listing = await host.query(sh`${pipCode('list_virtualenv')} ${path}`, { missingRc: 3 });
  if (listing === null) return {};
  const [pip] = listing.split('\n', 1);
  if (!pip) throw new ModuleFailure(`Unable to find pip in the virtualenv, ${path}`);
  const found = await parseListing(listing, host);
  return { pip: [`${path}/bin/${pip}`], ...(found.installed.size > 0 && found) };
}

/** What a Python can import. Undefined unless pip is among it. */
async function listPath(host: ReadOnlyHost, python: Script): Promise<Environment | undefined> {
  const { stdout } = await host.probe(sh`${TASK_ENVIRONMENT}
    ${python} -c 'import sys; print("\n".join(sys.path[1:]))' |
      while IFS= read -r folder; do ${pipCode('list_metadata')} "$folder"; done`);
  const found = await parseListing(stdout, host);
  return found.installed.has('pip') ? found : undefined;
}

/** Starts a command with the Python that a program's #! line names. A wrapper in another language names none. */
const pythonBehind = (program: string) =>
  sh`read -r line <"$(command -v ${program})"; case $line in '#!'*python*) ;; *) exit;; esac; \${line#??}`;

async function pythonOf({ hostTemplar }: TaskContext): Promise<string[]> {
  const chosen = await hostTemplar.settle(() => hostTemplar.variable('ansible_python_interpreter'));
  return typeof chosen === 'string' && !chosen.startsWith('auto') ? shellSplit(chosen) : ['python3'];
}

/** `next` gets the new environment's pip, and what its maker said. */
export function planVirtualenv(args: Args, next: (pip: readonly string[], made: Reply) => Decision): Decision {
  const { virtualenv: path = '' } = args;
  const command = shellSplit(args.virtualenv_command);
  const isVenv = posix.basename(command[0] ?? '') === 'pyvenv' || /-m ?venv\b/.test(args.virtualenv_command);
  const argv = [
    ...command,
    ...(args.virtualenv_site_packages ? ['--system-site-packages'] : []),
    ...(args.virtualenv_python ? [`-p${args.virtualenv_python}`] : []),
    path,
  ];
  return {
    prepare() {
      if (!isVenv || !args.virtualenv_python) return;
      throw new ModuleFailure(
        'virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command',
      );
    },
    command: { argv: underUmask(args.umask, argv), cwd: args.chdir },
    async judge(reply, host) {
      if (reply.unstarted === 'missing') throw missingProgram(argv[0] ?? '', 'set virtualenv_command: python3 -m venv');
      if (reply.rc !== 0) throw commandFailure({ argv }, reply);
      const { pip = [`${path}/bin/pip`] } = await readVirtualenv(path, host);
      return next(pip, reply);
    },
    dryRun: { outcome: concluded({ changed: true }) },
  };
}
