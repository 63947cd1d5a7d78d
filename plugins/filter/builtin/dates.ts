import { formatEpoch, parseFloatText, strptime } from 'fettle/internal';
import {
  defineFilter,
  expectNumber,
  expectString,
  isTruthy,
  optional,
  PyDateTime,
  type Value,
  valueError,
} from 'fettle/plugin';

function seconds(value: Value): number {
  const number = typeof value === 'string' ? parseFloatText(value) : expectNumber(value);
  if (number === undefined) throw valueError('it is not a number of seconds');
  return number;
}

export default {
  strftime: defineFilter({
    doc: "Formats the time now, or at a number of seconds since 1970, in the controller's zone or UTC.",
    volatile: true,
    input: expectString,
    parameters: { second: optional(seconds), utc: optional(isTruthy, false) },
    run: (format, { second = Date.now() / 1000, utc }) => formatEpoch(format, second, { utc }),
  }),

  to_datetime: defineFilter({
    doc: 'Reads text as a date and time.',
    input: expectString,
    parameters: { format: optional(expectString, '%Y-%m-%d %H:%M:%S') },
    run: (text, { format }) => new PyDateTime(strptime(text, format)),
  }),
};
