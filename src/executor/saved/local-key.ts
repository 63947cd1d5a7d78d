import { createHash, randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Settings } from '../../config/settings.ts';
import { FettleError, messageOf } from '../../diagnostics/diagnostic.ts';
import { readWhole } from '../../machine/file-system.ts';
import { writeAtomically } from '../../machine/write-atomically.ts';

const SHORTEST = 32;
const HOW_TO_MAKE = 'make one with "openssl rand -hex 32", and give it in ANSIBLE_PLAN_KEY';

export const keyFileOf = ({ home }: Settings): string => join(home, 'fettle.key');

/** A key that no saved file holds: the `plan_key` setting, or else a random one that stays on this machine. */
export function localKey(settings: Settings): Buffer {
  const file = keyFileOf(settings);
  if (settings.planKey === undefined && !existsSync(file)) create(file);
  const text = (settings.planKey ?? readWhole(file).toString()).trim();
  if (text.length >= SHORTEST) return createHash('sha256').update(text).digest();
  const where = settings.planKey === undefined ? `the key in ${file}` : 'the plan_key setting';
  const summary = `${where} has ${text.length} characters, and needs ${SHORTEST} random ones or more`;
  throw new FettleError({ code: 'weak-key', summary, hint: HOW_TO_MAKE });
}

/** Of two runs that do this at once, both end up with the first one's key. */
function create(file: string): void {
  const draft = `${file}.${randomBytes(8).toString('hex')}`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeAtomically(draft, `${randomBytes(32).toString('hex')}\n`, { durable: true });
    linkSync(draft, file);
  } catch (error) {
    const summary = `cannot keep a key in ${file}: ${messageOf(error)}`;
    if (!existsSync(file)) throw new FettleError({ code: 'no-key', summary, hint: HOW_TO_MAKE });
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
}
