// Bundles the code that ajv writes for the library's arguments, in place of the file that asks ajv for it.
import { resolve } from 'node:path';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { createJiti } from 'jiti';
import { swapModule } from './swap-module.js';

const VALIDATOR = 'src/library-arguments/validator.ts';

export async function precompileArguments() {
  const { ajv, validate } = await createJiti(import.meta.url).import(resolve(VALIDATOR));
  return swapModule(VALIDATOR, standaloneCode(ajv, validate));
}
