import { FettleError } from '../../diagnostics/diagnostic.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { str } from '../../values/repr.ts';
import type { Value } from '../../values/value.ts';

/** For a `catch` whose failure is reported elsewhere, or need not be. A fault of fettle or a plugin is passed on. */
export function unlessExpected(error: unknown): undefined {
  if (error instanceof FettleError) return undefined;
  throw error;
}

/** Undefined when the work fails in an expected way, as for a variable that is not defined. */
export async function tryRendering<T>(templar: Templar, work: (templar: Templar) => T): Promise<T | undefined> {
  try {
    return await templar.settle(() => work(templar));
  } catch (error) {
    return unlessExpected(error);
  }
}

/** Renders a name or label, which is never worth failing for. As in Ansible, a numbered note stands for each error. */
export function lenientValue(value: Value, templar: Templar): Value {
  if (typeof value !== 'object') return value;
  try {
    return templar.preview(value).value ?? null;
  } catch (error) {
    if (error instanceof FettleError) return errorNote(error);
    throw error;
  }
}

export const errorNote = (error: FettleError): string => `<< error 1 - ${error.message} >>`;

export const lenientText = (value: Value, templar: Templar): string => str(lenientValue(value, templar) ?? '');
