import { linesOf, type PlainObject } from 'fettle/internal';
import type { Dnf } from './dnf.ts';

/** Plugins print lines of their own. */
const MARK = 'package: ';
const FORMAT = `${MARK}%{name} %{epoch} %{version} %{release} %{arch} %{repoid}\n`;

/** The answer to dnf's `list` option. */
export async function list(subject: string, dnf: Dnf): Promise<PlainObject[]> {
  const packages = async (...words: string[]) =>
    linesOf(await dnf.query('repoquery', `--queryformat=${FORMAT}`, ...words))
      .filter((row) => row.startsWith(MARK))
      .map((row) => packageOf(row.slice(MARK.length), dnf));
  if (subject === 'repos' || subject === 'repositories') {
    const lines = linesOf(await dnf.query('repolist'));
    const rows = lines.slice(lines.findIndex((line) => line.startsWith('repo id')) + 1);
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
