import { DEVICE, type DeviceSession, NOTHING, type WindowsSession } from 'fettle/internal';
import { defineModule, defineOptions, ModuleFailure, sh, type TaskContext } from 'fettle/plugin';
import { type Patience, persist, secondsSince } from './persist.ts';

const options = defineOptions({
  connect_timeout: { type: 'int', default: 5, doc: 'Seconds that one attempt may take, beyond the `timeout` setting.' },
  delay: { type: 'int', default: 0, doc: 'Seconds to wait before the first attempt.' },
  sleep: { type: 'int', default: 1, doc: 'Seconds between attempts.' },
  timeout: { type: 'int', default: 600, doc: 'Seconds after which to give up.' },
});

/** It is slow to start on a host that has just booted. */
const POWERSHELL_SECONDS = 30;

/** A device's login has a timeout of its own, and each attempt logs out first. */
const STATELESS = { until: () => STATELESS, disconnect: async () => {} };

async function awaitLogin(context: TaskContext, patience: Patience) {
  const kind = await context.sessionKind();
  if (kind === DEVICE) {
    const device = await context.session<DeviceSession>();
    return persist(context, STATELESS, patience, () =>
      device.hold((access) => access.logOut().then(() => access.logIn())),
    );
  }
  if (kind === 'powershell') {
    const windows = await context.session<WindowsSession>();
    const attemptTimeout = patience.attemptTimeout + POWERSHELL_SECONDS;
    await windows.disconnect();
    return persist(context, windows, { ...patience, attemptTimeout }, (host) => host.call({ code: NOTHING }));
  }
  await context.host.disconnect();
  return persist(context, context.host, patience, (host) => host.query(sh`:`));
}

export default defineModule({
  doc: 'Waits until a new connection to the host works.',
  runsOn: ['posix', 'powershell', DEVICE],
  async: 'never',
  options,
  supportsCheck: true,

  async run({ connect_timeout, delay, sleep, timeout }, context) {
    if (context.check) return { skipped: true };
    const start = Date.now();
    await context.wait(delay);
    const attemptTimeout = Math.min(connect_timeout + context.controller.settings.timeout, Math.max(timeout, 1));
    const failure = await awaitLogin(context, { timeout, attemptTimeout, pause: sleep });
    const elapsed = secondsSince(start);
    if (failure) throw new ModuleFailure(`timed out waiting for ping module test: ${failure.message}`, { elapsed });
    return { elapsed };
  },
});
