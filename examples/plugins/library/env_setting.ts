import {
  defineModule,
  defineOptions,
  fileOptions,
  ModuleFailure,
  planWrite,
  putLine,
  readFile,
  textOf,
} from 'fettle/plugin';

const options = defineOptions({
  path: { type: 'path', required: true, doc: 'The file, which is made if it is missing.' },
  name: { type: 'str', required: true, doc: 'The name of the setting.' },
  value: { type: 'str', required: true, doc: 'Its value.' },
  ...fileOptions,
});

export default defineModule({
  doc: 'Sets one NAME=value line in a file.',
  options,
  read: (host, args) => readFile(host, args.path, { content: true, follow: true, attributes: args }),
  decide(file, args) {
    const line = `${args.name}=${args.value}`;
    if (/[\r\n]/.test(line)) throw new ModuleFailure('name and value must not contain a line break');
    const text = putLine(textOf(file), (old) => old.startsWith(`${args.name}=`), line);
    return planWrite(file, text, args);
  },
});
