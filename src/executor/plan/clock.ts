// The time among a host's facts ends up in files and in the names of folders. An apply takes it from the plan, so that
// those are the ones that were reviewed.
import { fromPlain, type JsonObject, toPlain } from '../../values/plain.ts';
import { isDict } from '../../values/value.ts';
import type { TaskOutcome } from '../task/outcome.ts';

const FACT = 'ansible_date_time';

export function timeIn({ result }: Pick<TaskOutcome, 'result'>): JsonObject | undefined {
  const facts = result.get('ansible_facts');
  const time = isDict(facts) && facts.get(FACT);
  return isDict(time) ? toPlain(time) : undefined;
}

export function setTime(outcome: TaskOutcome, time: JsonObject): void {
  const gathered = outcome.result.get('ansible_facts');
  if (!isDict(gathered) || !gathered.has(FACT)) return;
  const values = new Map(gathered).set(FACT, fromPlain(time));
  outcome.result.set('ansible_facts', values);
  outcome.assignments = outcome.assignments.map((one) => (one.values === gathered ? { ...one, values } : one));
}
