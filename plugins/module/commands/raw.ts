import {
  bytesToText,
  defineModule,
  defineOptions,
  type ModuleResult,
  type Reply,
  type TaskContext,
} from 'fettle/plugin';
import { exitStatus } from './execute.ts';

const options = defineOptions(
  {
    cmd: { type: 'str', required: true, doc: "The command line, usually given as the task's free-form text." },
    executable: { type: 'str', doc: 'The shell to use. Over SSH and without become, the default is the login shell.' },
  },
  { freeForm: 'cmd' },
);

/** Output exactly as it was written, as `raw` and `script` register it. */
export function rawResult({ rc, stdout, stderr }: Reply): ModuleResult {
  return { rc, stdout: bytesToText(stdout), stderr: bytesToText(stderr), changed: true, ...exitStatus(rc) };
}

/** Ansible hands the line to ssh as it is, so there it is the login shell that reads it. */
async function defaultShell(context: TaskContext): Promise<string> {
  const { connection, become, executable = '/bin/sh' } = await context.endpoint();
  if (become || connection !== 'ssh') return executable;
  return (await context.host.platform()).env.get('SHELL') ?? executable;
}

export default defineModule({
  doc: "Runs a command line on the host, without the task's environment, and registers its output untouched.",
  options,
  supportsCheck: true,

  async run({ cmd, executable }, context) {
    const { host, check } = context;
    if (host.environment.size > 0) context.warn('raw module does not support the environment keyword');
    if (check) return { skipped: true };
    const shell = executable || (await defaultShell(context));
    return rawResult(await host.run({ argv: [shell, '-c', cmd], withoutEnvironment: true, live: true }));
  },
});
