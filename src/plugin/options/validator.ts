import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Ajv, Options as AjvOptions, SchemaObject, ValidateFunction } from 'ajv';
import { fnv1a } from '../../helpers/fnv.ts';
import type { OptionSpec, OptionSpecs, OptionTypes } from './spec.ts';

export const AJV_OPTIONS: AjvOptions = {
  allErrors: true,
  messages: false,
  meta: false,
  ownProperties: true,
  strict: false,
  validateSchema: false,
};

const JSON_TYPES: Record<keyof OptionTypes, string | undefined> = {
  str: 'string',
  path: 'string',
  json: 'string',
  bool: 'boolean',
  int: 'integer',
  bytes: 'integer',
  bits: 'integer',
  float: 'number',
  dict: 'object',
  list: 'array',
  raw: undefined,
};

/** The schema of the coerced options. Nested options have a schema of their own. */
export function schemaOf(specs: OptionSpecs): SchemaObject {
  const entries = Object.entries(specs);
  return {
    required: entries.filter(([, spec]) => spec.required).map(([name]) => name),
    properties: Object.fromEntries(entries.map(([name, spec]) => [name, propertyOf(spec)])),
  };
}

function propertyOf({ type, elements = 'raw', choices }: OptionSpec): SchemaObject {
  const item = { type: JSON_TYPES[type === 'list' ? elements : type], enum: choices?.length ? choices : undefined };
  return type === 'list' ? { type: 'array', items: item } : item;
}

/** Where the build puts a schema's validator, beside the bundle. */
export function validatorFile(schemaText: string): string {
  return `validators/${fnv1a(schemaText).toString(16)}-${schemaText.length}.cjs`;
}

let ajv: Ajv | undefined;

/** Loading ajv would double the time of a short run, so only a schema that the build has not seen is compiled here. */
export function validatorOf(specs: OptionSpecs): ValidateFunction {
  const load = createRequire(import.meta.filename);
  const schemaText = JSON.stringify(schemaOf(specs));
  const file = join(import.meta.dirname, validatorFile(schemaText));
  const built: { schemaText: string; validate: ValidateFunction } | undefined = existsSync(file)
    ? load(file)
    : undefined;
  if (built?.schemaText === schemaText) return built.validate;
  const library: typeof import('ajv') = load('ajv');
  ajv ??= new library.Ajv(AJV_OPTIONS);
  return ajv.compile(JSON.parse(schemaText));
}
