// Runs before each test file. No test follows the machine's own ansible-core, unless it asks for `auto`.
import { ENGINE } from '../../src/config/table/engine.ts';
import { PINNED_VERSION } from './version.ts';

ENGINE.ansibleVersion.default = PINNED_VERSION.FETTLE_ANSIBLE_VERSION;
Object.assign(process.env, PINNED_VERSION);
