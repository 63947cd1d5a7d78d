import type { Templar } from '../template/contracts.ts';
import { Template } from '../values/deferred.ts';
import { FettleError } from '../values/diagnostic.ts';
import { str } from '../values/repr.ts';
import type { Value } from '../values/value.ts';

/** Renders a name for display. As in Ansible, each expression that fails is replaced by a numbered note. */
export function lenientText(value: Value, templar: Templar): string {
  const attempt = (part: Value, otherwise: (error: FettleError) => string) => {
    try {
      return str(templar.render(part) ?? '');
    } catch (error) {
      if (error instanceof FettleError) return otherwise(error);
      throw error;
    }
  };
  if (!(value instanceof Template)) return attempt(value, () => '');
  let errors = 0;
  const note = (error: FettleError) => `<< error ${++errors} - ${error.message} >>`;
  return attempt(value, () =>
    value.source.replace(/\{\{.*?\}\}/gs, (part) => attempt(new Template(part, value.span), note)),
  );
}

/** Like `lenientText`, but what renders keeps its type. */
export function lenientValue(value: Value, templar: Templar): Value {
  try {
    return templar.render(value) ?? null;
  } catch (error) {
    if (error instanceof FettleError) return lenientText(value, templar);
    throw error;
  }
}
