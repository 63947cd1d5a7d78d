import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Ajv, Options as AjvOptions, SchemaObject, ValidateFunction } from 'ajv';
import { fnv1a } from '../../helpers/fnv.ts';
import { loadAjv } from './load-ajv.ts';
import type { OptionSpecs } from './spec.ts';

export const AJV_OPTIONS: AjvOptions = {
  allErrors: true,
  messages: false,
  meta: false,
  ownProperties: true,
  strict: false,
  validateSchema: false,
};

/** What is required, and the choices. Coercion decides the types, and nested options have a schema of their own. */
export function schemaOf(specs: OptionSpecs): SchemaObject {
  const entries = Object.entries(specs);
  const choices = entries.flatMap(([name, { type, choices }]) =>
    choices?.length ? [[name, type === 'list' ? { items: { enum: choices } } : { enum: choices }]] : [],
  );
  return {
    required: entries.filter(([, spec]) => spec.required).map(([name]) => name),
    properties: Object.fromEntries(choices),
  };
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
  ajv ??= new (loadAjv().Ajv)(AJV_OPTIONS);
  return ajv.compile(JSON.parse(schemaText));
}
