import { roundFloat } from 'fettle/internal';
import { defineFilter, expectNumber, expectString, Float, optional, valueError } from 'fettle/plugin';

const DAY = 86_400_000;
const calendar = { year: optional(expectNumber, 365), month: optional(expectNumber, 30) };

interface Calendar {
  readonly year: number;
  readonly month: number;
}

function millisecondsIn(unit: string, { year, month }: Calendar): number {
  const units: [names: RegExp, length: number][] = [
    [/^(?:ms|(?:msec|msecond|millisecond)s?)$/, 1],
    [/^(?:s|(?:sec|second)s?)$/, 1000],
    [/^(?:m|(?:min|minute)s?)$/, 60_000],
    [/^(?:h|hour)s?$/, 3_600_000],
    [/^(?:d|day)s?$/, DAY],
    [/^(?:w|week)s?$/, 7 * DAY],
    [/^(?:mo|month)s?$/, month * DAY],
    [/^(?:y|year)s?$/, year * DAY],
  ];
  const length = units.find(([names]) => names.test(unit))?.[1];
  if (length === undefined) throw valueError(`'${unit}' is not a unit of time`, 'write a duration as in "1h 30m"');
  return length;
}

function convert(duration: string, unit: string, lengths: Calendar): Float {
  const terms = (duration.match(/\S+/g) ?? []).map((term) => {
    const [, count, name = term] = /^(-?\d+)(\D+)$/.exec(term) ?? [];
    if (count === undefined) throw valueError(`'${term}' is not a whole number with a unit of time`);
    return Number(count) * millisecondsIn(name, lengths);
  });
  return new Float(roundFloat(terms.reduce((sum, term) => sum + term, 0) / millisecondsIn(unit, lengths), 12));
}

const durationIn = (unit: string) =>
  defineFilter({
    doc: `A duration such as "1h 30m" in ${unit}.`,
    input: expectString,
    parameters: calendar,
    run: (duration, lengths) => convert(duration, unit, lengths),
  });

export default {
  to_time_unit: defineFilter({
    doc: 'A duration such as "1h 30m" in a unit of your choice.',
    input: expectString,
    parameters: { unit: optional(expectString, 'ms'), ...calendar },
    run: (duration, { unit, ...lengths }) => convert(duration, unit, lengths),
  }),
  to_milliseconds: durationIn('milliseconds'),
  to_seconds: durationIn('seconds'),
  to_minutes: durationIn('minutes'),
  to_hours: durationIn('hours'),
  to_days: durationIn('days'),
  to_weeks: durationIn('weeks'),
  to_months: durationIn('months'),
  to_years: durationIn('years'),
};
