import { FettleError } from '../../diagnostics/diagnostic.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { str } from '../../values/repr.ts';
import type { Value } from '../../values/value.ts';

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
