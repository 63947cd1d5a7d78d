import { tryParseJson } from 'fettle/internal';
import { bytesToText, isDict, ModuleFailure, type ReadOnlyHost, sh, type TaskContext } from 'fettle/plugin';
import { readSource } from '../../shared/downloads.ts';
import { hasId } from '../shared/openpgp.ts';
import { adding, editKeyring, fetchFromKeyserver, KEYRING_FOLDER, readKeyrings } from './keyrings.ts';
import { slug } from './sources.ts';

/** What `ppa:owner/name` stands for. */
export async function expandPpa(repo: string, given: string | undefined, host: ReadOnlyHost) {
  const [, owner, name = 'ppa'] = /^ppa:([\w.+-]+)(?:\/([\w.+-]+))?$/.exec(repo) ?? [];
  if (!owner) throw new ModuleFailure(`Invalid repository string: ${repo}`, {}, 'write ppa:owner/name');
  const codename =
    given ?? (await host.query(sh`. /etc/os-release; printf %s "\${UBUNTU_CODENAME:-$VERSION_CODENAME}"`));
  if (!codename) throw new ModuleFailure('the host does not tell the name of its release', {}, 'set codename');
  const sourceAt = (origin: string) => `deb ${origin}/${owner}/${name}/ubuntu ${codename} main`;
  const fileName = slug(`${repo}_${codename}`);
  return {
    source: sourceAt('https://ppa.launchpadcontent.net'),
    formerSource: sourceAt('http://ppa.launchpad.net'),
    fileName,
    prepare: (validateCerts: boolean, context: TaskContext) =>
      trustKey(`~${owner}/+archive/${name}`, `${KEYRING_FOLDER}/${fileName}.gpg`, validateCerts, context),
  };
}

async function trustKey(archive: string, keyring: string, validateCerts: boolean, context: TaskContext) {
  const answer = await readSource(`https://api.launchpad.net/1.0/${archive}`, validateCerts, context);
  const about = tryParseJson(bytesToText(answer));
  const fingerprint = isDict(about) ? about.get('signing_key_fingerprint') : undefined;
  if (typeof fingerprint !== 'string' || !/^[\dA-F]{40,}$/.test(fingerprint)) {
    throw new ModuleFailure(`failed to fetch PPA information: Launchpad names no signing key for ${archive}`);
  }
  const trusted = [...(await readKeyrings(context.host)).values()].flat();
  if (trusted.some((key) => hasId(key, fingerprint))) return;
  const key = await fetchFromKeyserver('hkps://keyserver.ubuntu.com', fingerprint, validateCerts, context);
  await editKeyring(keyring, adding([key]), context);
}
