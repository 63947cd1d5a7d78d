import { type ArgsOf, defineModule, defineOptions, ModuleFailure, quote, type TaskContext } from 'fettle/plugin';
import { bringDown, findIn, isController, shutdownTime } from './power.ts';

const options = defineOptions({
  delay: {
    type: 'int',
    default: 0,
    doc: 'Seconds that `shutdown` waits first. Most systems round it down to minutes.',
  },
  msg: { type: 'str', default: 'Shut down initiated by Ansible', doc: 'The message for users who are logged in.' },
  search_paths: {
    type: 'list',
    elements: 'str',
    default: ['/sbin', '/usr/sbin', '/usr/local/sbin'],
    doc: 'Where `shutdown` is looked for. Without it systemctl is used, or else `poweroff` from these folders.',
  },
});

async function shutdownLine({ delay, msg, search_paths }: ArgsOf<typeof options>, context: TaskContext) {
  const { host } = context;
  const [{ kernel }, shutdown, poweroff, systemctl] = await Promise.all([
    host.platform(),
    findIn(host, search_paths, 'shutdown'),
    findIn(host, search_paths, 'poweroff'),
    findIn(host, ['/bin', '/usr/bin'], 'systemctl'),
  ]);
  if (shutdown) {
    const flag = kernel === 'FreeBSD' ? '-p' : '-h';
    return `${quote(shutdown)} ${flag} ${shutdownTime(delay, kernel)} "${msg.replace(/["$`\\]/g, '\\$&')}"`;
  }
  if (systemctl) {
    if (delay > 0) context.warn('delay is ignored: there is no shutdown program, and systemctl acts at once');
    return `${systemctl} poweroff`;
  }
  // BusyBox has no shutdown.
  if (poweroff) return `${quote(poweroff)}${delay > 0 ? ` -d ${delay}` : ''}`;
  throw new ModuleFailure(`Unable to find command "shutdown" in search paths: ${search_paths.join(', ')}`);
}

export default defineModule({
  doc: 'Shuts the host down.',
  async: 'never',
  options,
  supportsCheck: true,

  async run(args, context) {
    const { host, check } = context;
    if (!check && (await isController(context))) {
      const msg = 'Running shutdown with local connection would shutdown the control node.';
      throw new ModuleFailure(msg, { elapsed: 0, shutdown: false });
    }
    const line = await shutdownLine(args, context);
    const result = { changed: true, shutdown: true, shutdown_command: line };
    if (check) return result;
    const failure = await bringDown(host, line);
    if (failure) {
      throw new ModuleFailure(`Shutdown command failed. Error was ${failure.stdout}, ${failure.stderr}`, {
        shutdown: false,
      });
    }
    await host.disconnect();
    return result;
  },
});
