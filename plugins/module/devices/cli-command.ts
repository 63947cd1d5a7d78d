import { DEVICE, questionsOf, tryParseJson } from 'fettle/internal';
import { defineModule, defineOptions, fromPlain, ModuleFailure, str } from 'fettle/plugin';
import { withLine } from './with-line.ts';

const options = defineOptions({
  command: { type: 'str', required: true, doc: 'The command. Check mode allows only one that starts with `show`.' },
  prompt: { type: 'list', elements: 'str', doc: 'Regular expressions for the questions that the device may ask.' },
  answer: { type: 'list', elements: 'str', doc: 'The answers to them, in the same order.' },
  check_all: {
    type: 'bool',
    default: false,
    doc: 'Answer each question in turn, and not only the first that is asked.',
  },
  newline: { type: 'bool', default: true, doc: 'Press Return after an answer.' },
  sendonly: { type: 'bool', default: false, doc: 'Do not wait for the output.' },
});

export default defineModule({
  doc: 'Runs a command on a network device.',
  runsOn: [DEVICE],
  options,
  supportsCheck: true,

  async run(args, context) {
    const { command, prompt, answer, check_all: answersAll, newline, sendonly: sendOnly } = args;
    if (
      context.check &&
      command
        .trim()
        .split(/[\r\n]+/)
        .some((line) => !line.startsWith('show'))
    ) {
      throw new ModuleFailure(`Only show commands are supported when using check_mode, not executing ${command}`);
    }
    const questions = questionsOf(prompt ?? [], answer ?? [], answersAll);
    const stdout = await withLine(context, async (line) => {
      const { terminal } = line.device;
      line.isLive = true;
      if ('callCliconf' in terminal) return str((await terminal.callCliconf(line, 'get', fromPlain(args))) ?? '');
      return line.send(command, { questions, answersAll, newline, sendOnly });
    });
    return sendOnly ? {} : { stdout, json: tryParseJson(stdout) };
  },
});
