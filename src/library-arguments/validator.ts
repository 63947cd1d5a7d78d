// The build puts the code that ajv writes in place of this file, so that a command loads neither ajv nor the schema.
import { _, Ajv } from 'ajv';
import { ARGUMENT_SCHEMA } from './argument-schema.ts';

export const ajv = new Ajv({
  $data: true,
  code: { source: true, esm: true },
  inlineRefs: false,
  messages: false,
  passContext: true,
  strict: false,
  strictNumbers: true,
  verbose: true,
  keywords: [
    { keyword: 'sort', before: '$ref', code: (rule) => rule.fail(_`!this[${String(rule.schema)}](${rule.data})`) },
  ],
});

/** Call it with `SORTS` as `this`. */
export const validate = ajv.compile(ARGUMENT_SCHEMA);
