// A plan's file is one line of JSON that says what it is, and one of base64: the plan, compressed and then sealed with
// AES-256-GCM. So it shows nothing to whoever lacks the key, and cannot be edited after its review.
import { createHmac } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { Settings } from '../../config/settings.ts';
import { FettleError, messageOf } from '../../diagnostics/diagnostic.ts';
import { unlessItFails } from '../../helpers/unless-it-fails.ts';
import { chunksOf, isFile, readWhole, statusOf } from '../../machine/file-system.ts';
import { writeAtomically } from '../../machine/write-atomically.ts';
import type { Review } from '../../plugin/review.ts';
import type { JsonObject } from '../../values/plain.ts';
import { checkFormat } from '../saved/format.ts';
import { keyFileOf, localKey } from '../saved/local-key.ts';
import { seal, unseal } from '../saved/seal.ts';
import type { Change } from './change.ts';
import type { Inputs } from './inputs.ts';

const FORMAT = { format: 'fettle plan', version: 1 };

export interface SavedPlan {
  readonly review: Review;
  /** False if a host failed or the run was cut short. */
  readonly isComplete: boolean;
  readonly inputs: Inputs;
  /** Every task that the plan met, by id. */
  readonly tasks: Readonly<Record<string, PlannedTask>>;
  /** The digests of the lookups, and of the other effects outside any call, that the plan had. */
  readonly asides: readonly string[];
  /** What was shown of calls. Many hosts share each text. */
  readonly texts: readonly string[];
}

export interface PlannedTask {
  readonly name: string;
  readonly place?: string;
  /** The hosts on which it depends on what the plan could not know. */
  readonly dependent: string[];
  readonly calls: (readonly [host: string, entry: Entry])[];
}

/** One call of a module or action, as the plan saw it. */
export interface Entry {
  /** The digest of what was called, with which arguments, where and as whom. */
  readonly call: string;
  /** The digest of the other variables that say where and as whom. */
  readonly route?: string;
  /** For a call that is `unknown`, the digests of what its templates came out as. */
  readonly renderings?: readonly string[];
  /** Absent if it would change nothing. A call that is `unknown` may do anything. */
  readonly change?: Change | 'unknown';
  /** An index into `texts`. */
  readonly shown?: number;
  /** The plan said that earlier tasks may alter what it finds. */
  readonly follows?: boolean;
  /** The path that it is about, if an earlier task may create that. */
  readonly path?: string;
  /** Even its check mode writes, if only a temporary file. */
  readonly writes?: boolean;
  /** The time among the facts that it gathered. */
  readonly time?: JsonObject;
}

const derive = (key: Buffer, purpose: string) => createHmac('sha256', key).update(purpose).digest();
const idOf = (key: Buffer) => derive(key, 'key id').toString('hex', 0, 4);

/** Else `--out site.yml other.yml` would overwrite a playbook. */
export function checkReplaceable(file: string): void {
  const status = statusOf(file);
  if (!status || (isFile(file) && status.size === 0)) return;
  const [start = ''] = isFile(file) ? chunksOf(file, 64) : [];
  if (start.toString().startsWith(`{"format":"${FORMAT.format}"`)) return;
  const summary = `${file} exists and is not a plan, so it is left alone`;
  throw new FettleError({ code: 'plan-unwritable', summary, hint: 'name another file, or remove this one' });
}

export function writePlanFile(file: string, plan: SavedPlan, key: Buffer): void {
  const header = JSON.stringify({ ...FORMAT, made: new Date().toISOString(), key: idOf(key) });
  const body = seal(derive(key, FORMAT.format), gzipSync(JSON.stringify(plan)), header).toString('base64');
  try {
    writeAtomically(file, `${header}\n${body}\n`, { mode: 0o600, durable: true });
  } catch (error) {
    throw new FettleError({ code: 'plan-unwritable', summary: `cannot write ${file}: ${messageOf(error)}` });
  }
}

export function readPlanFile(file: string, settings: Settings): SavedPlan {
  const [header = '', ...body] = readWhole(file).toString().trim().split(/\r?\n/);
  const fields = unlessItFails(() => JSON.parse(header));
  checkFormat(fields, FORMAT, file);
  const key = settings.planKey !== undefined || isFile(keyFileOf(settings)) ? localKey(settings) : undefined;
  if (!key || fields.key !== idOf(key)) {
    throw new FettleError({
      code: 'plan-wrong-key',
      summary: `${file} was saved with ${key ? 'another key' : 'a key that this machine does not have'}`,
      hint: `set ANSIBLE_PLAN_KEY as it was when the plan was made, or to the text of fettle.key in that user's ~/.ansible`,
    });
  }
  const opened = unseal(derive(key, FORMAT.format), Buffer.from(body.join(''), 'base64'), header);
  if (opened) return JSON.parse(gunzipSync(opened).toString());
  throw new FettleError({ code: 'plan-altered', summary: `${file} was altered or cut short`, hint: 'plan again' });
}
