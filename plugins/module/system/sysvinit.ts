import { outputOf } from 'fettle/internal';
import { defineModule, defineOptions, type Plan, type Reply } from 'fettle/plugin';
import { planService, readService, type ScriptRequest, type Service } from './services/init-scripts.ts';
import { sysv } from './services/inits.ts';
import { scriptOptions, serviceOptions, sysvOptions } from './services/request.ts';

const options = defineOptions(
  {
    name: { type: 'str', required: true, aliases: ['service'], doc: 'The script in /etc/init.d.' },
    ...serviceOptions,
    ...scriptOptions,
    sleep: { type: 'int', default: 1, doc: 'Seconds between the stop and the start of a restart.' },
    ...sysvOptions,
  },
  { requiredOneOf: [['state', 'enabled']] },
);

function outcome(changed: boolean, reply?: Reply) {
  if (!reply) return { changed, rc: null, stdout: null, stderr: null };
  return { changed, rc: reply.rc, ...outputOf(reply) };
}

export function planSysv(service: Service, request: ScriptRequest): Plan {
  const { name, state, runlevels } = request;
  const plan = planService(service, sysv, request);
  const { switchesOver } = plan;
  const acts = plan.steps.length > Number(switchesOver);
  const describe = (replies: Reply[]) => ({
    name,
    status: {
      enabled: { ...outcome(switchesOver, switchesOver ? replies[0] : undefined), runlevels },
      ...(state && { [state]: outcome(acts, acts ? replies.at(-1) : undefined) }),
    },
  });
  return { ...plan, result: describe([]), finish: describe };
}

export default defineModule({
  doc: 'Starts, stops and enables System V init scripts.',
  options,
  read: (host, args) => readService(host, sysv, args),
  decide: planSysv,
});
