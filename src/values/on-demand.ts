// Parts that most runs never use. They load when asked for, so they cost nothing at start-up.

export type { PasswordHashOptions } from './password-hash.ts';
export type { PyRandom } from './random.ts';
export type { DumpYamlOptions } from './yaml/dump.ts';

export const loadYamlWriter = () => import('./yaml/dump.ts');
export const loadRandom = () => import('./random.ts');
export const loadPasswordHash = () => import('./password-hash.ts');
