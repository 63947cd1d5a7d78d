import { joinPath } from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  fileOptions,
  type HostFile,
  ModuleFailure,
  type Plan,
  planAttributes,
  planRemove,
  planWrite,
  type ReadOnlyHost,
  readFile,
  textOf,
} from 'fettle/plugin';
import { list, presence, text, unset } from '../shared/specs.ts';

/** Each becomes the key of dnf.conf(5) or yum.conf(5) that has its name. */
const keys = {
  baseurl: list('Where the repository is.'),
  metalink: text('The URL of a metalink file that lists mirrors.'),
  mirrorlist: text('The URL of a list of mirrors.'),
  enabled: unset('Whether the repository is used.'),
  gpgcheck: unset("Check packages' signatures."),
  repo_gpgcheck: unset("Check the metadata's signature."),
  gpgkey: list("The URLs of the repository's keys."),
  gpgcakey: text('The URL of a key that vouches for those keys.'),
  exclude: { ...list('Packages to hide.'), aliases: ['excludepkgs'] },
  includepkgs: list('The only packages to show.'),
  priority: text('From 1, which wins, to 99.'),
  cost: text('Among equal packages, the cheaper repository wins.'),
  module_hotfixes: unset('Show packages that a module would hide.'),
  enablegroups: unset('Use its package groups.'),
  skip_if_unavailable: unset('Carry on when it cannot be reached.'),
  countme: unset('Let the mirrors count this host once a week.'),
  metadata_expire: text('How long metadata stays fresh.'),
  metadata_expire_filter: {
    ...text('Which commands may use stale metadata.'),
    choices: ['never', 'read-only:past', 'read-only:present', 'read-only:future'],
  },
  mirrorlist_expire: text('How long the list of mirrors stays fresh.'),
  failovermethod: { ...text('How to pick a mirror.'), choices: ['roundrobin', 'priority'] },
  username: text('The user for Basic authentication.'),
  password: { ...text('Its password.'), secret: true },
  proxy: text("The proxy's URL, or _none_."),
  proxy_username: text("The proxy's user."),
  proxy_password: { ...text("The proxy's password."), secret: true },
  sslverify: { ...unset("Check the server's certificate."), aliases: ['validate_certs'] },
  sslcacert: { ...text('The certificate authorities to trust.'), aliases: ['ca_cert'] },
  sslclientcert: { ...text('The certificate to present.'), aliases: ['client_cert'] },
  sslclientkey: { ...text("That certificate's key."), aliases: ['client_key'] },
  ssl_check_cert_permissions: unset('Skip the repository for users who cannot read its certificates.'),
  ip_resolve: { ...text('The IP version to use.'), choices: ['4', '6', 'IPv4', 'IPv6', 'whatever'] },
  bandwidth: text('The speed of the link, for a throttle in percent.'),
  throttle: text('The highest download speed.'),
  timeout: text('Seconds to wait for a connection.'),
  retries: text('How often to try a download.'),
  keepalive: unset('Keep connections open.'),
  async: unset('Download in parallel.'),
  http_caching: { ...text('What HTTP caches may keep.'), choices: ['all', 'packages', 'none'] },
  deltarpm_percentage: text('The largest delta worth using, in percent of the package.'),
  deltarpm_metadata_percentage: text('The largest delta metadata worth fetching, in percent.'),
  include: text('A further configuration file to read.'),
  protect: unset('Keep other repositories from updating its packages.'),
  s3_enabled: unset('Reach it through the S3 plugin.'),
  ui_repoid_vars: text("Variables to show beside the repository's id."),
} as const;

export const options = defineOptions({
  name: { ...text("The repository's id, which names its section."), required: true },
  description: text("What is written as `name` in the repository's section. It is required when state is present."),
  state: presence('Whether the section exists.'),
  file: text('The file, without .repo. Named after the repository otherwise.'),
  reposdir: { type: 'path', default: '/etc/yum.repos.d', doc: 'The directory of the file.' },
  ...keys,
  ...fileOptions,
});

type Args = ArgsOf<typeof options>;

function read(host: ReadOnlyHost, args: Args): Promise<HostFile> {
  const path = joinPath(args.reposdir, `${args.file ?? args.name}.repo`);
  return readFile(host, path, { content: true, follow: true, attributes: args });
}

export function decide(file: HostFile, args: Args): Plan {
  const before = textOf(file);
  const after = withSection(before, args.name, args.state === 'present' ? sectionOf(args) : '');
  const isEmptied = after !== before && !/^\[/m.test(after);
  const plan = isEmptied
    ? planRemove(file)
    : after === before
      ? planAttributes(file, args)
      : planWrite(file, after, { ...args, labelFrom: 'folder' });
  return { ...plan, result: { repo: args.name, state: args.state }, finish: undefined };
}

/** Ansible's layout, so that a file that it wrote is not a change. */
function sectionOf(args: Args): string {
  if (!args.baseurl && !args.metalink && !args.mirrorlist) {
    throw new ModuleFailure("Parameter 'baseurl', 'metalink' or 'mirrorlist' is required.");
  }
  if (args.description === undefined) throw new ModuleFailure("Parameter 'description' is required.");
  if (/[\]\r\n]/.test(args.name)) throw new ModuleFailure(`${JSON.stringify(args.name)} cannot name a repository`);
  const given = Object.entries(args).filter(([key, value]) => key in keys && value !== undefined);
  const lines = [...given, ['name', args.description] as const].map(([key, value]) => {
    const items = typeof value === 'boolean' ? [Number(value)] : [value].flat();
    return `${key} = ${items.join(key === 'baseurl' || key === 'gpgkey' ? '\n' : ' ').replaceAll('\n', '\n\t')}\n`;
  });
  return `[${args.name}]\n${lines.sort().join('')}\n`;
}

/** Replaces, adds or removes one section. The others keep their bytes, and one that says the same is left as it is. */
export function withSection(text: string, name: string, section: string): string {
  const parts = text.split(/^(?=\[.*\])/m);
  const index = parts.findIndex((part) => part.startsWith(`[${name}]`));
  const current = parts[index];
  if (current === undefined) return section && text && !text.endsWith('\n') ? `${text}\n${section}` : text + section;
  if (meaningOf(current) === meaningOf(section)) return text;
  // Comments at the end of a section are about the next one.
  const comments = index < parts.length - 1 ? (/(?<=\n)(?:[#;].*\r?\n)+$/.exec(current)?.[0] ?? '') : '';
  return parts.with(index, section + comments).join('');
}

function meaningOf(section: string): string {
  const lines = section.split(/\r?\n/).filter((line) => !/^\s*([#;]|$)/.test(line));
  const entries = lines.join('\n').split(/\n(?=\S)/);
  return entries
    .map((entry) =>
      entry
        .replace(/\s*=\s*/, '=')
        .replace(/\s+/g, ' ')
        .trim(),
    )
    .sort()
    .join('\n');
}

export default defineModule({
  doc: 'Adds or removes a repository of dnf or yum.',
  options,
  readsAhead: true,
  read,
  decide,
});
