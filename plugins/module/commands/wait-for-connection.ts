import { PowerShellSource, type WindowsSession } from 'fettle/internal';
import { defineModule, defineOptions, ModuleFailure, sh } from 'fettle/plugin';
import { persist, secondsSince } from './persist.ts';

const options = defineOptions({
  connect_timeout: { type: 'int', default: 5, doc: 'Seconds that one attempt may take, beyond the `timeout` setting.' },
  delay: { type: 'int', default: 0, doc: 'Seconds to wait before the first attempt.' },
  sleep: { type: 'int', default: 1, doc: 'Seconds between attempts.' },
  timeout: { type: 'int', default: 600, doc: 'Seconds after which to give up.' },
});

/** It is slow to start on a host that has just booted. */
const POWERSHELL_SECONDS = 30;
const NOTHING = new PowerShellSource('nothing', '$null = 0');

export default defineModule({
  doc: 'Waits until a new connection to the host works.',
  runsOn: ['posix', 'powershell'],
  async: 'never',
  options,
  supportsCheck: true,

  async run({ connect_timeout, delay, sleep, timeout }, context) {
    if (context.check) return { skipped: true };
    const start = Date.now();
    await context.wait(delay);
    const attemptTimeout = Math.min(connect_timeout + context.controller.settings.timeout, Math.max(timeout, 1));
    const patience = { timeout, attemptTimeout, pause: sleep };
    const windows =
      (await context.sessionKind()) === 'powershell' ? await context.session<WindowsSession>() : undefined;
    await (windows ?? context.host).disconnect();
    const failure = await (windows
      ? persist(context, windows, { ...patience, attemptTimeout: attemptTimeout + POWERSHELL_SECONDS }, (host) =>
          host.call({ code: NOTHING }),
        )
      : persist(context, context.host, patience, (host) => host.query(sh`:`)));
    const elapsed = secondsSince(start);
    if (failure) throw new ModuleFailure(`timed out waiting for ping module test: ${failure.message}`, { elapsed });
    return { elapsed };
  },
});
