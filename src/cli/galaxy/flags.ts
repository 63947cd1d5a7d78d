import { EXTRA_VARS_FLAGS, VERBOSITY_FLAGS } from '../frame/flags.ts';
import { choice, integer, repeated, text, toggle } from '../frame/program.ts';

export const COMMON = {
  server: text('-s, --server SERVER', 'the URL of the Galaxy server, or its name in server_list'),
  token: text('--token, --api-key TOKEN', "the server's API token"),
  galaxyIgnoreCerts: toggle('-c, --ignore-certs', 'do not check TLS certificates'),
  galaxyServerTimeout: integer('--timeout SECONDS', 'how long to wait for a server (default: 60)', 1),
  ...VERBOSITY_FLAGS,
};

export const ROLES_PATH = { paths: repeated('-p, --roles-path FOLDER', 'the folder of roles') };
const COLLECTIONS_PATH = { paths: repeated('-p, --collections-path FOLDER', 'the folder of collections') };

const INSTALL = {
  force: toggle('-f, --force', 'replace what is installed'),
  forceWithDeps: { ...toggle('--force-with-deps', 'replace dependencies too'), conflicts: 'noDeps' },
  noDeps: toggle('-n, --no-deps', 'leave out dependencies'),
  ignoreErrors: toggle('-i, --ignore-errors', 'go on after one that cannot be installed'),
  ...COMMON,
};

export const ROLE_INSTALL = {
  file: text('-r, --role-file, --requirements-file FILE', 'a requirements.yml'),
  ...ROLES_PATH,
  keepScmMeta: toggle('-g, --keep-scm-meta', 'keep the .git folder of a role from git'),
  ...INSTALL,
};

const REQUIREMENTS = { file: text('-r, --requirements-file FILE', 'a requirements.yml') };
const OFFLINE = { offline: toggle('--offline', 'ask no Galaxy server') };

const CHOOSING = {
  pre: toggle('--pre', 'consider pre-releases too'),
  noCache: toggle('--no-cache, --clear-response-cache', 'has no effect: fettle keeps no cache'),
};

const SIGNATURES = {
  galaxyDisableGpgVerify: toggle(
    '--disable-gpg-verify',
    'go on even though a keyring is set; fettle checks no signatures',
  ),
  galaxyGpgKeyring: text('--keyring FILE', 'is refused: fettle cannot check signatures'),
};

export const COLLECTION_INSTALL = {
  ...REQUIREMENTS,
  ...COLLECTIONS_PATH,
  upgrade: toggle('-U, --upgrade', 'install newer versions of what is installed'),
  ...CHOOSING,
  ...OFFLINE,
  ...SIGNATURES,
  ...INSTALL,
};

export const DOWNLOAD = {
  ...REQUIREMENTS,
  output: text('-p, --download-path FOLDER', 'where to save them (default: ./collections)'),
  noDeps: INSTALL.noDeps,
  ...CHOOSING,
  ...COMMON,
};

export const VERIFY = {
  ...REQUIREMENTS,
  ...COLLECTIONS_PATH,
  ignoreErrors: toggle('-i, --ignore-errors', 'go on after one that cannot be verified'),
  ...OFFLINE,
  ...SIGNATURES,
  ...COMMON,
};

export const COLLECTION_LIST = {
  ...COLLECTIONS_PATH,
  format: choice('--format FORMAT', 'how to print them', ['human', 'json', 'yaml']),
  ...COMMON,
};

export const BUILD = {
  output: text('--output-path FOLDER', 'where to write the archive (default: here)'),
  force: toggle('-f, --force', 'replace an archive that exists'),
  ...COMMON,
};

const INIT = {
  initPath: text('--init-path FOLDER', 'where to make it (default: here)'),
  force: toggle('-f, --force', "overwrite the skeleton's files if it exists"),
  ...EXTRA_VARS_FLAGS,
  ...COMMON,
};

export const ROLE_INIT = {
  galaxyRoleSkeleton: text('--role-skeleton FOLDER', 'a skeleton of your own'),
  offline: toggle('--offline', 'has no effect: no server is asked'),
  ...INIT,
};

export const COLLECTION_INIT = {
  galaxyCollectionSkeleton: text('--collection-skeleton FOLDER', 'a skeleton of your own'),
  ...INIT,
};
