import { stripVTControlCharacters } from 'node:util';
import type { Settings } from '../../../config/settings.ts';
import type { PluginFile } from '../../../loader/plugin-files.ts';
import type { HostedCallback, HostedContext } from '../../../plugin/hosted-callback.ts';
import { str } from '../../../values/repr.ts';
import type { List, Value } from '../../../values/value.ts';
import type { ForeignProject } from '../../project.ts';
import { describePlugin, hostPlugin, startWorker } from '../ansible.ts';
import type { Listing } from '../inventory.ts';
import type { Worker } from '../worker.ts';
import { noteCallback } from './companions.ts';
import { Feed } from './feed.ts';
import { InventoryAccess } from './inventory-access.ts';
import { Messages, message } from './messages.ts';
import { PythonPrinter } from './printer.ts';

/** Ansible has no such limit, so its callbacks may do a whole run's work in one event. */
const USUAL_PATIENCE_SECONDS = 60;

const patienceOf = ({ config, callbackTimeout }: Settings) =>
  config.origins.get('callbackTimeout')?.from === 'default' ? USUAL_PATIENCE_SECONDS : callbackTimeout;

export async function loadPythonCallback(project: ForeignProject, file: PluginFile): Promise<HostedCallback> {
  const plugin = describePlugin('callback', file);
  const loaded = await hostPlugin(project, 'callback', file);
  const [stdout, needsEnabling] = (await loaded.call('fettle_callback.traits', [plugin])) as [boolean, boolean];
  loaded.close();
  return {
    doc: `Written in Python: ${file.path}`,
    stdout,
    needsEnabling,
    async attach(context) {
      const { display, report, view, mask, maskWritten } = context;
      // A new one, since a plugin may read the run's options as it is imported.
      const worker = await startWorker(project, loaded.label);
      worker.outlastsInterrupt = true;
      worker.onOutput = outputTo(context, stdout);
      const inventory = new InventoryAccess(context, worker.label, file.path);
      const answer = async (question: string, content: Value) => {
        if (question === 'extra') return maskWritten(view.extraVariables());
        if (question === 'inventory') return inventory.read();
        if (question === 'change') return void inventory.change(content as List as Listing);
        const [play, task, host] = (content as List).map((key) => (key === null ? undefined : str(key)));
        return mask(await view.variables({ play, task, host }));
      };
      const feed = new Feed(worker, { report, answer, seconds: patienceOf(project.settings) });
      const isColored = stdout && 'passOn' in display && display.isColored;
      await feed.call('prepare', [maskWritten(view.options()), stdout, isColored, display.columns]);
      await feed.call('start', [plugin, project.plugins.finder.folders()]);
      noteCallback(project, file, feed);
      const messages = new Messages(context, feed.add);
      return {
        send(event) {
          if (!feed.isOpen) return;
          messages.add(event);
          if (event.type === 'play-start' && inventory.isAwaited) view.holdPlay(feed.caughtUp());
        },
        printer: stdout ? new PythonPrinter(feed, display) : undefined,
        async close() {
          feed.add(message('end'));
          await feed.caughtUp();
          feed.isOpen = false;
          worker.close();
        },
      };
    },
  };
}

/** Only the callback that prints the run may move the cursor. */
function outputTo({ display }: HostedContext, printsRun: boolean): Worker['onOutput'] {
  return (descriptor, text) => {
    const stderr = descriptor === 2;
    if (printsRun && 'passOn' in display) display.passOn(text, { stderr });
    else display.print(stripVTControlCharacters(text), { stderr });
  };
}
