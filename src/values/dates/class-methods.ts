import { expectInt, expectNumber, expectString, valueError } from '../expect.ts';
import type { Value } from '../value.ts';
import {
  dayNumber,
  epochNow,
  type Moment,
  momentAt,
  momentOfEpoch,
  momentOfMatch,
  SECONDS_PER_DAY,
} from './calendar.ts';
import { type Arguments, DateMethod } from './method.ts';
import { strptime } from './strptime.ts';
import { offsetOf } from './time.ts';

const ISO =
  /^(\d{4})-?(\d\d)-?(\d\d)(?:.(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(Z|[-+]\d\d(?::?\d\d){0,2})?)?$/s;

function readIso(text: string): Moment {
  const match = ISO.exec(text);
  if (!match) throw valueError(`invalid isoformat string: '${text}'`);
  return momentOfMatch(match);
}

const naive = (moment: Moment): Moment => ({ ...moment, offset: undefined });

const CONSTRUCTORS = new Map<string, [parameters: string[], make: (args: Arguments) => Moment]>([
  ['now', [['tz'], ({ tz = null }) => momentOfEpoch(epochNow(), offsetOf(tz))]],
  ['today', [[], () => momentOfEpoch(epochNow())]],
  ['utcnow', [[], () => naive(momentOfEpoch(epochNow(), 0))]],
  [
    'fromtimestamp',
    [['timestamp', 'tz'], ({ timestamp = null, tz = null }) => momentOfEpoch(expectNumber(timestamp), offsetOf(tz))],
  ],
  ['utcfromtimestamp', [['timestamp'], ({ timestamp = null }) => naive(momentOfEpoch(expectNumber(timestamp), 0))]],
  ['fromordinal', [['day'], ({ day = null }) => naive(momentAt(dayNumber(1, 1, expectInt(day)) * SECONDS_PER_DAY, 0))]],
  ['fromisoformat', [['text'], ({ text = null }) => readIso(expectString(text))]],
  [
    'strptime',
    [['text', 'format'], ({ text = null, format = null }) => strptime(expectString(text), expectString(format))],
  ],
]);

/** Templates cannot name a class, so they reach its methods through an instance: `now().fromtimestamp(0)`. */
export function classMethod(name: string, create: (moment: Moment) => Value): DateMethod | undefined {
  const [parameters, make] = CONSTRUCTORS.get(name) ?? [];
  return make && new DateMethod((args) => create(make(args)), parameters);
}
