import { defineFilter, expectNumber, optional, PyDateTime, PyTimeDelta, type Value, wrongType } from 'fettle/plugin';

function expectDateTime(value: Value): PyDateTime {
  if (value instanceof PyDateTime) return value;
  throw wrongType('a value from to_datetime', value);
}

const amount = optional(expectNumber, 0);

/** `'2024-02-28 23:00:00' | to_datetime | add_time(days=1, minutes=30)` */
export const add_time = defineFilter({
  input: expectDateTime,
  parameters: { days: amount, hours: amount, minutes: amount, seconds: amount },
  run(moment, { days, hours, minutes, seconds }) {
    const later = PyTimeDelta.ofSeconds(((days * 24 + hours) * 60 + minutes) * 60 + seconds);
    return moment.operate('+', later, false) ?? null;
  },
});
