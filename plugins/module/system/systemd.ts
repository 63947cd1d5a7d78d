import { converge, defineModule, defineOptions, sh } from 'fettle/plugin';
import { flagsOf } from '../shared/index.ts';
import { serviceOptions } from './services/request.ts';
import { IS_OFFLINE, planUnit, readUnit, systemctl } from './services/systemd-unit.ts';

export const options = defineOptions(
  {
    name: { type: 'str', aliases: ['service', 'unit'], doc: 'One unit. Without a suffix, it is a service.' },
    ...serviceOptions,
    masked: { type: 'bool', doc: 'Whether the unit is masked, so that nothing can start it.' },
    force: { type: 'bool', doc: 'Replace links that are in the way.' },
    daemon_reload: {
      type: 'bool',
      default: false,
      aliases: ['daemon-reload'],
      doc: 'First make systemd read its unit files again. This does not count as a change.',
    },
    daemon_reexec: {
      type: 'bool',
      default: false,
      aliases: ['daemon-reexec'],
      doc: 'First restart the systemd manager itself. This does not count as a change.',
    },
    scope: {
      type: 'str',
      default: 'system',
      choices: ['system', 'user', 'global'],
      doc: "Whose units: the system's, the connected user's, or every user's.",
    },
    user: { type: 'bool', doc: "Use the connected user's units.", deprecated: 'use scope: user.' },
    no_block: { type: 'bool', default: false, doc: 'Queue the job and do not wait for it.' },
  },
  { requiredBy: { state: ['name'], enabled: ['name'], masked: ['name'] } },
);

export default defineModule({
  doc: 'Starts, stops, enables and masks systemd units.',
  options,
  readsAhead: true,
  supportsCheck: true,
  async run(given, context) {
    const args = { ...given, scope: given.user ? ('user' as const) : given.scope };
    const verbs = flagsOf({ 'daemon-reload': args.daemon_reload, 'daemon-reexec': args.daemon_reexec });
    if (verbs.length > 0 && !context.check) {
      await context.host.apply(verbs.map((verb) => sh`${systemctl(args)} ${verb} || ${IS_OFFLINE}`));
    }
    const { name } = args;
    if (!name) return { changed: false, name: null, status: {} };
    return converge({ read: readUnit, decide: planUnit }, { ...args, name }, context);
  },
});
