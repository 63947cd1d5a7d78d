import { basename } from 'node:path';
import type { ActionWork } from '../plugin/action-work.ts';
import type { CatalogEntry } from '../plugin/catalog.ts';
import type { RunModule } from '../plugin/module.ts';
import type { Dict } from '../values/value.ts';
import { type Loan, lendToHost } from './host-copy.ts';

/** Gives `module` with the work of its Python action plugin done first. */
export function withActionWork(load: CatalogEntry<ActionWork>, name: string, module: RunModule<Dict>): RunModule<Dict> {
  return {
    ...module,
    // What it lends to the host lasts only as long as the task.
    async: undefined,
    async run(given, context) {
      const loans: Loan[] = [];
      const send = async (path: string) => {
        const loan = await lendToHost(context, basename(path), context.controller.files.readBytes(path));
        loans.push(loan);
        return loan.path;
      };
      const args = new Map(given);
      const isLocal = (await context.connectionDetails()).connection === 'local';
      try {
        await (await load()).default({ module: name, args, context, isLocal, send });
        return await module.run(args, context);
      } finally {
        await Promise.all(loans.map((loan) => loan.end()));
      }
    },
  };
}
