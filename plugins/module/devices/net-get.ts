import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { DEVICE, writeAtomically } from 'fettle/internal';
import { defineModule, defineOptions } from 'fettle/plugin';
import { checksumOf, homeOf, protocol, withPrivateFolder } from './files.ts';
import { withLine } from './with-line.ts';

const options = defineOptions({
  src: { type: 'str', required: true, doc: 'The file on the device.' },
  dest: {
    type: 'path',
    doc: "Where it goes, from the role's or else the playbook's folder. The default is its own name.",
  },
  protocol,
});

export default defineModule({
  doc: 'Copies a file from a network device to the controller.',
  runsOn: [DEVICE],
  options,
  supportsCheck: true,

  async run({ src, dest, protocol }, context) {
    const place = resolve(await homeOf(context), dest ?? '');
    const isFolder = statSync(place, { throwIfNoEntry: false })?.isDirectory();
    const destination = isFolder ? join(place, src.replace(/.*[/:]/, '')) : place;
    return withPrivateFolder(async (folder) => {
      const local = join(folder, 'theirs');
      await withLine(context, (line) => line.transfer({ direction: 'get', protocol, local, remote: src }));
      const changed = (await checksumOf(local)) !== (await checksumOf(destination));
      if (changed && !context.check) {
        context.beforeWriting(destination);
        writeAtomically(destination, await readFile(local));
      }
      return { changed, destination };
    });
  },
});
