import { createRequire } from 'node:module';

/** The build puts a bundle of ajv in the place of this file. */
export const loadAjv = (): typeof import('ajv') => createRequire(import.meta.filename)('ajv');
