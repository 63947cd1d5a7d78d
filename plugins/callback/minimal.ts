import type { CallbackHandlers } from 'fettle/internal';
import { type CallbackContext, defineCallback, type Outcome } from 'fettle/plugin';
import { chosenFormat } from './shared/chosen-format.ts';
import { type ResultFormat, trimDebug } from './shared/format.ts';
import {
  field,
  isProgramOutput,
  printDiffs,
  printLive,
  returnCode,
  STATUS_TONES,
  STATUS_WORDS,
} from './shared/outcome.ts';

function describe(outcome: Outcome, format: ResultFormat): string {
  const { host, status } = outcome;
  const heading = `${host} | ${STATUS_WORDS[status]}`;
  if (status === 'skipped') return heading;
  if (status !== 'unreachable' && isProgramOutput(outcome)) {
    // Ansible runs the three together with nothing between them, and scripts read that.
    const output = field(outcome, 'stdout') + field(outcome, 'stderr') + field(outcome, 'msg');
    return `${heading} | rc=${returnCode(outcome)} >>\n${output}\n`;
  }
  if (status === 'failed' || status === 'unreachable') return `${heading}! => ${format.result(outcome.result, true)}`;
  return `${heading} => ${format.result(trimDebug(outcome), true)}`;
}

function handlers(context: CallbackContext, format: ResultFormat): CallbackHandlers {
  const { display } = context;
  return {
    'item-result': (item) => printDiffs(item, format, context),
    result(outcome) {
      if (outcome.error) display.diagnostic(outcome.error, { stderr: false });
      if (!outcome.looped) printDiffs(outcome, format, context);
      display.print(describe(outcome, format), { tone: STATUS_TONES[outcome.status] });
    },
    output: (event) => printLive(display, event),
  };
}

export default defineCallback({
  doc: 'Prints one block for each result, with no banners or recap. Ad-hoc commands use it.',
  stdout: true,
  start: (context) => handlers(context, chosenFormat(context.settings)),
});
