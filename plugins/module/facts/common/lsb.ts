import type { Survey } from 'fettle/internal';
import { sh } from 'fettle/plugin';
import { assignments, labelled } from '../../shared/fields.ts';
import type { Collector } from '../shared/collector.ts';

type Release = (string | undefined)[];

/** Debian's lsb_release takes nine forks to repeat os-release, so there we read that ourselves. */
function fromOsRelease(survey: Survey): Release {
  const fields = assignments(survey.value('/etc/os-release') ?? survey.value('/usr/lib/os-release'));
  const [id = '', name = ''] = [fields.get('ID'), fields.get('NAME')];
  const title = name.toLowerCase() === id.toLowerCase() ? name : id.charAt(0).toUpperCase() + id.slice(1);
  return [title, ...['VERSION_ID', 'PRETTY_NAME', 'VERSION_CODENAME'].map((key) => fields.get(key) || 'n/a')];
}

function findRelease(survey: Survey): Release {
  const said = new Map(labelled(survey.output('lsb')));
  if (said.size > 0) return ['Distributor ID', 'Release', 'Description', 'Codename'].map((key) => said.get(key));
  if (survey.programs.has('lsb_release')) return fromOsRelease(survey);
  const fields = assignments(survey.value('/etc/lsb-release'));
  return ['ID', 'RELEASE', 'DESCRIPTION', 'CODENAME'].map((key) => fields.get(`DISTRIB_${key}`));
}

export const lsb: Collector = {
  needs: {
    files: ['/etc/os-release', '/usr/lib/os-release', '/etc/lsb-release'],
    programs: ['lsb_release'],
    outputs: { lsb: sh`[ ! -e /etc/debian_version ] && have lsb_release && lsb_release -a` },
  },
  parse(survey) {
    const [id, release, description, codename] = findRelease(survey).map((text) => text?.replace(/^["']|["']$/g, ''));
    return { lsb: { id, description, release, codename, major_release: release?.split('.')[0] } };
  },
};
