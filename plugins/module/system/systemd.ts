import { applyStage, flagsOf } from 'fettle/internal';
import { type ArgsOf, converge, defineModule, defineOptions, sh, type TaskContext } from 'fettle/plugin';
import { serviceOptions, unitOptions } from './services/request.ts';
import { IS_OFFLINE, planUnit, readUnit, systemctl } from './services/systemd-unit.ts';

const options = defineOptions(
  {
    name: { type: 'str', aliases: ['service', 'unit'], doc: 'One unit. Without a suffix, it is a service.' },
    ...serviceOptions,
    ...unitOptions,
  },
  { requiredBy: { state: ['name'], enabled: ['name'], masked: ['name'] } },
);

export async function manageUnit(given: ArgsOf<typeof options>, context: TaskContext) {
  const args = { ...given, scope: given.user ? ('user' as const) : given.scope };
  const verbs = flagsOf({ 'daemon-reload': args.daemon_reload, 'daemon-reexec': args.daemon_reexec });
  await applyStage({ steps: verbs.map((verb) => sh`${systemctl(args)} ${verb} || ${IS_OFFLINE}`) }, context);
  const { name } = args;
  if (!name) return { changed: false, name: null, status: {} };
  return converge({ read: readUnit, decide: planUnit }, { ...args, name }, context);
}

export default defineModule({
  doc: 'Starts, stops, enables and masks systemd units.',
  async: 'detaches',
  options,
  readsAhead: true,
  supportsCheck: true,
  run: manageUnit,
});
