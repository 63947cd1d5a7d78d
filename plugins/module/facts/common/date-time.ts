import { sh } from 'fettle/plugin';
import { askHost } from '../../shared/ask-host.ts';
import type { Collector } from '../shared/collector.ts';

export const dateTime: Collector = {
  needs: { outputs: { clock: sh`${askHost('clock')}` } },
  parse(survey) {
    const [now = '', ...seasons] = survey.lines('clock');
    const [year, month, day, hour, minute, second, weekday, weekdayNumber, week, epoch, offset, nanos = '', tz] =
      now.split(' ');
    // BusyBox and the BSDs may not know %N.
    const micros = /^\d{9}$/.test(nanos) ? nanos.slice(0, 6) : '000000';
    const utc = new Date(Number(epoch) * 1000).toISOString().slice(0, 19);
    const basic = `${year}${month}${day}T${hour}${minute}${second}`;
    const summer = seasons.toSorted((a, b) => Number.parseInt(b, 10) - Number.parseInt(a, 10))[0];
    return {
      date_time: {
        year,
        month,
        weekday,
        weekday_number: weekdayNumber,
        weeknumber: week,
        day,
        hour,
        minute,
        second,
        epoch,
        epoch_int: epoch,
        date: `${year}-${month}-${day}`,
        time: `${hour}:${minute}:${second}`,
        iso8601_micro: `${utc}.${micros}Z`,
        iso8601: `${utc}Z`,
        iso8601_basic: basic + micros,
        iso8601_basic_short: basic,
        tz,
        tz_dst: summer?.split(' ')[1] ?? tz,
        tz_offset: offset,
      },
    };
  },
};
