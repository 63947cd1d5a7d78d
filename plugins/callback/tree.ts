import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineCallback } from 'fettle/plugin';
import { shownFields, toJson } from './shared/format.ts';

/** A host's name may come from a script or a host, and must not lead out of the folder. */
const fileName = (host: string) => host.replaceAll('/', '%2F').replace(/^\.\.?$/, (dots) => '%2E'.repeat(dots.length));

export default defineCallback({
  doc: "Saves each host's latest result as JSON, in a file named after the host. `fettle --tree` uses it.",
  start: ({ settings }) => ({
    result({ host, status, result, show }) {
      if (status === 'skipped') return;
      mkdirSync(settings.callbackTreeDir, { recursive: true });
      const json = toJson(shownFields(result, settings.verbosity), show === 'always' ? 4 : undefined);
      writeFileSync(join(settings.callbackTreeDir, fileName(host)), json);
    },
  }),
});
