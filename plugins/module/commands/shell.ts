import { defineModule, defineOptions, ModuleFailure, quote } from 'fettle/plugin';
import { execute, executionOptions, executionRules } from './execute.ts';

const options = defineOptions(
  { ...executionOptions, executable: { type: 'path', doc: 'The shell to use, in place of /bin/sh.' } },
  executionRules,
);

export default defineModule({
  doc: 'Runs a command line on the host, through a shell.',
  invocation: { _uses_shell: true },
  options,
  readsAhead: true,
  async: 'detaches',
  supportsCheck: true,

  async run(args, context) {
    const line = args.argv?.map(quote).join(' ') ?? args.cmd ?? '';
    if (line.trim() === '') throw new ModuleFailure('no command given', { rc: 256 });
    const shell = args.executable || (await context.connectionDetails()).executable || '/bin/sh';
    return execute([shell, '-c', line], args.argv ?? line, args, context);
  },
});
