import { defineCallback, type EventOf } from 'fettle/plugin';
import { shownFields, toJson } from './shared/format.ts';
import { field, isProgramOutput, printLive, returnCode, STATUS_TONES, STATUS_WORDS } from './shared/outcome.ts';

/** Ansible prints this before a failure that has no output of a program to show. */
const NO_TRACEBACK =
  'An exception occurred during task execution. To see the full traceback, use -vvv. The error was: (traceback unavailable)';

function describe(outcome: EventOf<'result'>, verbosity: number): string {
  const { host, status, result, show } = outcome;
  const heading = `${host} | ${STATUS_WORDS[status]}`;
  const escaped = (key: string) => field(outcome, key).replaceAll('\n', '\\n').replaceAll('\r', '\\r');
  if (status === 'skipped') return heading;
  if (status === 'unreachable') return `${heading}!: ${escaped('msg')}`;

  // Ansible indents the JSON and then drops its line breaks.
  const indent = show === 'always' || verbosity > 2 ? 4 : 0;
  const json = () => toJson(shownFields(result, verbosity), indent).replaceAll('\n', '');
  const lines: string[] = [];
  if (isProgramOutput(outcome)) {
    const stderr = escaped('stderr') && ` (stderr) ${escaped('stderr')}`;
    lines.push(`${heading} | rc=${returnCode(outcome)} | (stdout) ${escaped('stdout')}${stderr}`);
  } else if (status === 'failed' && !outcome.looped) {
    lines.push(NO_TRACEBACK);
  }
  if (status === 'failed') lines.push(`${heading}! => ${json()}`);
  return lines.join('\n') || `${heading} => ${json()}`;
}

export default defineCallback({
  doc: 'Prints each result on one line. `fettle -o` uses it.',
  stdout: true,
  start: ({ display, settings }) => ({
    result: (outcome) => display.print(describe(outcome, settings.verbosity), { tone: STATUS_TONES[outcome.status] }),
    output: (event) => printLive(display, event),
  }),
});
