import { expandPath, shellSplit } from 'fettle/internal';
import { defineModule, defineOptions, ModuleFailure } from 'fettle/plugin';
import { execute, executionOptions, executionRules } from './execute.ts';

const options = defineOptions(
  {
    ...executionOptions,
    expand_argument_vars: { type: 'bool', default: true, doc: 'Expand `$NAME` and a leading `~` in arguments.' },
    executable: { type: 'str', deprecated: 'command does not use "executable"; shell does', doc: 'No effect.' },
  },
  executionRules,
);

export default defineModule({
  doc: 'Runs a program on the host, without a shell.',
  invocation: { _uses_shell: false },
  options,
  readsAhead: true,
  async: 'detaches',
  supportsCheck: true,

  async run(args, context) {
    const words = args.argv ?? shellSplit(args.cmd ?? '');
    if (words.length === 0) throw new ModuleFailure('no command given', { rc: 256 });
    const expand = (word: string) => expandPath(context.host, word);
    const argv = args.expand_argument_vars ? await Promise.all(words.map(expand)) : words;
    return execute(argv, words, args, context);
  },
});
