import type { Survey } from 'fettle/internal';
import { sh } from 'fettle/plugin';
import { askHost } from './ask-host.ts';
import { words } from './fields.ts';

export const NAME_OUTPUTS = { uname: sh`${askHost('uname')}`, fqdn: sh`${askHost('reverse_lookup')}` };

export function nameFacts(survey: Survey) {
  const nodename = survey.output('uname').split('\n')[3] ?? '';
  const names = words(survey.lines('fqdn')[0]).slice(1);
  const fqdn = names.find((name) => name.includes('.')) ?? names[0] ?? nodename;
  return { nodename, hostname: nodename.split('.')[0], fqdn, domain: fqdn.split('.').slice(1).join('.') };
}
