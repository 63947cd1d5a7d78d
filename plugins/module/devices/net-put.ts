import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { DEVICE, FileRefused, openTemplateFile } from 'fettle/internal';
import { defineModule, defineOptions, type TaskContext, textToBytes } from 'fettle/plugin';
import { checksumOf, protocol, withPrivateFolder } from './files.ts';
import { withLine } from './with-line.ts';

const options = defineOptions({
  src: { type: 'str', required: true, doc: 'The file on the controller, which may lie in `templates`.' },
  dest: { type: 'str', doc: "Where it goes on the device. The default is the file's own name." },
  mode: { type: 'str', choices: ['binary', 'text'], default: 'binary', doc: 'With `text`, the file is a template.' },
  protocol,
});

async function render(src: string, path: string, context: TaskContext): Promise<string> {
  const { file, templar, options } = openTemplateFile(context, src);
  await writeFile(path, textToBytes(await templar.settle(() => templar.renderFile(file, options))));
  return path;
}

export default defineModule({
  doc: 'Copies a file from the controller to a network device, unless the device has the same.',
  controllerFile: { folder: 'templates', options: ['src'] },
  runsOn: [DEVICE],
  options,
  supportsCheck: true,

  run: ({ src, dest, mode, protocol }, context) =>
    withPrivateFolder(async (folder) => {
      const local =
        mode === 'text' ? await render(src, join(folder, 'ours'), context) : context.findFile('templates', src);
      const [remote, theirs] = [dest || basename(src), join(folder, 'theirs')];
      const checksum = await checksumOf(local);
      return withLine(context, async (line) => {
        const found = await line.transfer({ direction: 'get', protocol, local: theirs, remote }).then(
          () => checksumOf(theirs),
          (error) => (error instanceof FileRefused ? undefined : Promise.reject(error)),
        );
        const changed = found !== checksum;
        if (changed) context.addDiff({ prepared: `${found ? 'replace' : 'create'} ${remote}, SHA-256 ${checksum}` });
        if (changed && !context.check) await line.transfer({ direction: 'put', protocol, local, remote });
        return { changed, destination: remote };
      });
    }),
});
