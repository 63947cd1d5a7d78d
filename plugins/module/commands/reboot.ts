import {
  type ArgsOf,
  defineModule,
  defineOptions,
  type Host,
  ModuleFailure,
  quote,
  type TaskContext,
} from 'fettle/plugin';
import { persist, secondsSince } from './persist.ts';
import { bringDown, findIn, isController, shutdownTime } from './power.ts';

const options = defineOptions({
  boot_time_command: { type: 'str', doc: 'A command whose output differs after each boot.' },
  connect_timeout: { type: 'int', aliases: ['connect_timeout_sec'], doc: 'Seconds that one attempt may take.' },
  msg: { type: 'str', default: 'Reboot initiated by Ansible', doc: 'The message for users who are logged in.' },
  post_reboot_delay: {
    type: 'int',
    default: 0,
    aliases: ['post_reboot_delay_sec'],
    doc: 'Seconds to wait before looking for the host again.',
  },
  pre_reboot_delay: {
    type: 'int',
    default: 0,
    aliases: ['pre_reboot_delay_sec'],
    doc: 'Seconds that `shutdown` waits first. Most systems round it down to minutes.',
  },
  reboot_command: { type: 'str', doc: 'A command line to use in place of `shutdown`.' },
  reboot_timeout: {
    type: 'int',
    default: 600,
    aliases: ['reboot_timeout_sec'],
    doc: 'Seconds to wait for the host to be back, and again for `test_command` to succeed.',
  },
  search_paths: {
    type: 'list',
    elements: 'str',
    default: ['/sbin', '/bin', '/usr/sbin', '/usr/bin', '/usr/local/sbin'],
    doc: 'Where the program that reboots is looked for.',
  },
  test_command: { type: 'str', default: 'whoami', doc: 'A command that succeeds once the host is ready.' },
});
type Args = ArgsOf<typeof options>;

const NOT_REBOOTED = { rebooted: false };

async function output(host: Host, line: string): Promise<string> {
  const [reply] = await host.apply([{ argv: ['/bin/sh', '-c', line] }]);
  return reply?.stdout.trim() ?? '';
}

/** The programs that may reboot the host, best first, each with the rest of its command line. */
function candidates({ reboot_command, pre_reboot_delay, msg }: Args, kernel: string): Map<string, string> {
  if (reboot_command) {
    const [program = '', ...rest] = reboot_command.trim().split(' ');
    return new Map([[program, rest.join(' ')]]);
  }
  return new Map([
    ['shutdown', `-r ${shutdownTime(pre_reboot_delay, kernel)} ${quote(msg)}`],
    // BusyBox has no shutdown.
    ['reboot', pre_reboot_delay > 0 ? `-d ${pre_reboot_delay}` : ''],
  ]);
}

async function rebootLine(host: Host, args: Args, kernel: string): Promise<string> {
  const programs = candidates(args, kernel);
  for (const [program, rest] of programs) {
    if (program.startsWith('/')) return `${program} ${rest}`;
    const found = await findIn(host, args.search_paths, program);
    if (found) return `${quote(found)} ${rest}`;
  }
  const [wanted] = programs.keys();
  throw new ModuleFailure(`Unable to find command "${wanted}" in search paths: ${args.search_paths.join(', ')}`);
}

async function awaitReturn(args: Args, context: TaskContext, hasRebooted: (host: Host) => Promise<boolean>) {
  const timeout = args.reboot_timeout;
  const attemptTimeout = (args.connect_timeout ?? 0) + context.controller.settings.timeout;
  const notBack = await persist(context, context.host, { timeout, attemptTimeout, pause: 1 }, async (host) => {
    if (!(await hasRebooted(host))) throw new ModuleFailure('the host has not rebooted yet');
  });
  if (notBack) return `Timed out waiting for last boot time check (timeout=${timeout}): ${notBack.message}`;
  const patience = { timeout, attemptTimeout: timeout, pause: 1 };
  const notReady = await persist(context, context.host, patience, (host) => output(host, args.test_command));
  return notReady && `Timed out waiting for post-reboot test command (timeout=${timeout}): ${notReady.message}`;
}

export default defineModule({
  doc: 'Reboots the host and waits until it is back.',
  async: 'never',
  options,
  supportsCheck: true,

  async run(args, context) {
    const { host, check } = context;
    if (await isController(context)) {
      const msg = 'Running reboot with local connection would reboot the control node.';
      throw new ModuleFailure(msg, { elapsed: 0, ...NOT_REBOOTED });
    }
    if (check) return { changed: true, elapsed: 0, rebooted: true };

    const { kernel } = await host.system();
    const bootCommand =
      args.boot_time_command ?? (kernel === 'Linux' ? 'cat /proc/sys/kernel/random/boot_id' : 'sysctl kern.boottime');
    const before = await output(host, bootCommand);
    const line = await rebootLine(host, args, kernel);
    const start = Date.now();
    const refusal = await bringDown(host, line);
    if (refusal) {
      const said = `${refusal.stdout}, ${refusal.stderr}`.trim();
      throw new ModuleFailure(`Reboot command failed. Error was: '${said}'`, NOT_REBOOTED);
    }
    await host.disconnect();
    await context.wait(args.post_reboot_delay);
    const failure = await awaitReturn(
      args,
      context,
      async (again) => ![before, ''].includes(await output(again, bootCommand)),
    );
    const result = { changed: !failure, rebooted: true, elapsed: secondsSince(start) };
    if (failure) throw new ModuleFailure(failure, result);
    return result;
  },
});
