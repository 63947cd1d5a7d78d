// Runs before each test file. No test follows the machine's own ansible-core, unless it asks for `auto`.
import { afterAll } from 'vitest';
import { Config } from '../../src/config/config.ts';
import { PINNED_VERSION } from './version.ts';

const { resolve } = Config.prototype;
Config.prototype.resolve = function (source) {
  const isVersion = source.env?.includes('FETTLE_ANSIBLE_VERSION');
  return resolve.call(this, isVersion ? { ...source, default: PINNED_VERSION.FETTLE_ANSIBLE_VERSION } : source);
};
afterAll(() => {
  Config.prototype.resolve = resolve;
});
Object.assign(process.env, PINNED_VERSION);
