// Callbacks that are the default one with a twist, which many ansible.cfg files still name.

import type { Settings } from 'fettle/internal';
import { type CallbackContext, defineCallback, str } from 'fettle/plugin';
import { DefaultOutput } from './default.ts';
import { chosenFormat } from './shared/chosen-format.ts';
import { jsonFormat, without } from './shared/format.ts';

const OUTPUT_FIELDS = ['stdout', 'stderr', 'msg', 'module_stdout', 'module_stderr'];

function defaultWith(context: CallbackContext, changes: Partial<Settings>) {
  const settings = { ...context.settings, ...changes };
  return new DefaultOutput({ ...context, settings }, chosenFormat(settings));
}

export default {
  debug: defineCallback({
    doc: "Like the default, with a result's output and message as plain text under it.",
    stdout: true,
    start(context) {
      const json = jsonFormat(context.settings);
      return new DefaultOutput(context, {
        ...json,
        result(result) {
          const rest = json.result(without(result, [...OUTPUT_FIELDS, 'stdout_lines', 'stderr_lines']), true);
          const texts = OUTPUT_FIELDS.filter((key) => result.get(key));
          return rest + texts.map((key) => `\n\n${key.toUpperCase()}:\n\n${str(result.get(key) ?? '')}\n`).join('');
        },
      });
    },
  }),
  null: defineCallback({ doc: 'Prints nothing.', stdout: true, start: () => ({}) }),
  skippy: defineCallback({
    doc: 'The default, with `display_skipped_hosts` off.',
    stdout: true,
    start: (context) => defaultWith(context, { displaySkippedHosts: false }),
  }),
  yaml: defineCallback({
    doc: 'The default, with `callback_result_format` set to yaml.',
    stdout: true,
    start: (context) => defaultWith(context, { callbackResultFormat: 'yaml' }),
  }),
};
