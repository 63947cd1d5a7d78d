import { setMaxListeners } from 'node:events';
import { loadSettings } from '../../config/load.ts';
import type { SettingOverrides } from '../../config/settings.ts';
import type { Report } from '../../diagnostics/diagnostic.ts';
import { EventBus } from '../../events/bus.ts';
import { withPlainResult } from '../../events/masking/mask-event.ts';
import { afterOutput, printMessage } from '../../events/messages.ts';
import type { Environment } from '../../machine/expand-path.ts';
import type { CallbackPlugin, Display } from '../../plugin/callback.ts';
import type { Terminal } from '../../plugin/controller.ts';
import type { Emit } from '../../plugin/events.ts';
import type { Builtins } from '../../plugin/kinds.ts';
import { Project } from '../../project/project.ts';
import { Secrets } from '../../secrets/secrets.ts';
import { openKeyring } from '../../vault/open-keyring.ts';

export interface ProjectOptions {
  /** These beat the environment and ansible.cfg, as flags do. */
  readonly settings?: SettingOverrides;
  /** In place of the process's own. */
  readonly env?: Environment;
  readonly cwd?: string;
  /** Receives each event as it happens, with secrets masked. */
  readonly onEvent?: Emit;
  /** Callback plugins, or their names. */
  readonly callbacks?: readonly (CallbackPlugin | string)[];
  /** Where to print. Without one, nothing is. */
  readonly display?: Display;
  /** Who answers prompts. Without one, they take their defaults. */
  readonly terminal?: Terminal;
  /** Strings to mask, besides those that the run comes across. */
  readonly secrets?: Secrets;
  /** In place of the `show_secrets` setting. */
  readonly showSecrets?: boolean;
}

const NO_TERMINAL: Terminal = { interactive: false, ask: async () => undefined };

export async function startProject(
  builtins: Builtins,
  options: ProjectOptions & { readonly signal?: AbortSignal },
): Promise<{ project: Project; bus: EventBus }> {
  const { env, cwd, onEvent, display, secrets = new Secrets(), showSecrets } = options;
  const { signal } = options;
  if (signal) setMaxListeners(0, signal);
  const bus = new EventBus({ secrets });
  const report: Report = (diagnostic) => bus.emit({ type: 'diagnostic', diagnostic });
  const terminal = afterOutput(options.terminal ?? NO_TERMINAL, bus);
  if (onEvent) bus.subscribe((event) => onEvent(withPlainResult(event)));
  const settings = loadSettings({ overrides: options.settings, env, cwd, report, signal });
  if (showSecrets ?? settings.showSecrets) bus.showSecrets();
  if (display) bus.subscribe((event) => printMessage(bus.printer ?? display, settings, event));
  const keyring = await openKeyring({ settings, terminal, secrets, report });
  return { project: new Project({ settings, builtins, keyring, secrets, terminal, emit: bus.emit, signal }), bus };
}
