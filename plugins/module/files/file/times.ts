import { type Difference, type FileStatus, type System, strftime, strptime } from 'fettle/internal';
import { Float, ModuleFailure, messageOf, type Script, sh } from 'fettle/plugin';
import type { Args } from './options.ts';

type Moment = ReturnType<typeof strptime>;

/** A time to set. Without a moment it is the present. */
export interface WantedTime {
  readonly name: 'mtime' | 'atime';
  readonly moment?: Moment;
}

export interface TimeChange extends Difference {
  readonly command: readonly string[];
}

export function wantedTimes(args: Args): WantedTime[] {
  const usual = args.state === 'touch' ? 'now' : 'preserve';
  const asked = [
    ['mtime', args.modification_time ?? usual, args.modification_time_format],
    ['atime', args.access_time ?? usual, args.access_time_format],
  ] as const;
  return asked
    .filter(([, time]) => time !== 'preserve')
    .map(([name, time, format]) => ({ name, moment: time === 'now' ? undefined : parseTime(time, format) }));
}

function parseTime(time: string, format: string): Moment {
  try {
    return strptime(time, format);
  } catch (error) {
    throw new ModuleFailure(`cannot read the time ${time} with the format ${format}: ${messageOf(error)}`);
  }
}

/** Prints the time as seconds since 1970. Only the host knows its time zone. */
export function epochScript({ moment }: WantedTime, { tools }: System): Script {
  if (!moment) return sh`:`;
  const format = '%Y-%m-%d %H:%M:%S';
  return sh`date ${tools === 'bsd' ? ['-j', '-f', format] : '-d'} ${strftime(format, moment)} +%s`;
}

/** `epochs` are what the times' scripts printed. */
export function timeChanges(
  status: FileStatus | null,
  times: readonly WantedTime[],
  epochs: readonly string[],
): TimeChange[] {
  const now = Date.now() / 1000;
  return times.flatMap(({ name, moment }, i) => {
    const after = moment ? Number(epochs[i]) : now;
    if (moment && status?.[name] === after) return [];
    const which = name === 'mtime' ? '-m' : '-a';
    // Anyone who may write to a file can set both its times to the present, but only its owner can set one.
    const isPlainTouch = times.length === 2 && times.every((time) => !time.moment);
    const flags = moment ? [which, '-t', strftime('%Y%m%d%H%M.%S', moment)] : isPlainTouch ? [] : [which];
    return [
      { name, before: new Float(status?.[name] ?? now), after: new Float(after), command: ['touch', '-c', ...flags] },
    ];
  });
}
