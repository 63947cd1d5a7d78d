import type { PlainObject } from 'fettle/plugin';
import { linesOf } from '../tools.ts';
import type { Dnf } from './dnf.ts';

const FORMAT = '%{name} %{epoch} %{version} %{release} %{arch} %{repoid}\n';

/** The answer to dnf's `list` option. */
export async function list(subject: string, dnf: Dnf): Promise<PlainObject[]> {
  const packages = async (...words: string[]) =>
    linesOf(await dnf.query('repoquery', `--queryformat=${FORMAT}`, ...words)).map((row) => packageOf(row, dnf));
  if (subject === 'repos' || subject === 'repositories') {
    const rows = linesOf(await dnf.query('repolist')).filter((row) => !row.startsWith('repo id'));
    return rows.map((row) => ({ repoid: row.split(' ')[0], state: 'enabled' }));
  }
  if (subject === 'updates' || subject === 'upgrades') return packages('--upgrades');
  if (subject === 'installed' || subject === 'available') return packages(`--${subject}`);
  return [...(await packages('--installed', subject)), ...(await packages('--available', subject))];
}

function packageOf(row: string, { isVersion5 }: Dnf): PlainObject {
  const [name, epoch, version, release, arch, repo] = row.split(' ');
  const envra = isVersion5
    ? `${name}-${epoch === '0' ? '' : `${epoch}:`}${version}-${release}.${arch}`
    : `${epoch}:${name}-${version}-${release}.${arch}`;
  const yumstate = repo === '@System' ? 'installed' : 'available';
  // As in Ansible, both spellings are the same, and differ between the versions of dnf.
  return { name, epoch, version, release, arch, repo, envra, nevra: envra, yumstate };
}
