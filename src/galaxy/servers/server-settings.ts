import type { Config } from '../../config/config.ts';
import type { SettingTypes, SettingValue } from '../../config/table/spec.ts';
import { galaxyError } from '../shared/workshop.ts';

type Sources = ReturnType<typeof serverSources>;

export type ServerSettings = { readonly name: string; readonly url: string } & {
  readonly [Key in keyof Sources]?: SettingValue<Sources[Key]>;
};

/** Where each setting of a server in `server_list` is looked for. */
export function serverSources(server: string) {
  const source = <Type extends keyof SettingTypes>(key: string, type: Type, secret = false) => ({
    type,
    secret,
    env: [`ANSIBLE_GALAXY_SERVER_${server}_${key}`.toUpperCase()],
    ini: [`galaxy_server.${server}.${key}`],
  });
  return {
    url: source('url', 'str'),
    token: source('token', 'str', true),
    username: source('username', 'str'),
    password: source('password', 'str', true),
    // Where an OpenID token, or a client's secret, is exchanged for an access token.
    auth_url: source('auth_url', 'str'),
    client_id: source('client_id', 'str'),
    client_secret: source('client_secret', 'str', true),
    validate_certs: source('validate_certs', 'bool'),
    timeout: source('timeout', 'int'),
  };
}

export function listedServer(name: string, config: Config): ServerSettings {
  const read = Object.entries(serverSources(name)).map(([key, source]) => [key, config.read(source)]);
  const settings: Partial<ServerSettings> = Object.fromEntries(read.filter(([, value]) => value !== ''));
  if (settings.url) return { ...settings, name, url: settings.url };
  throw galaxyError('bad-setting', `the Galaxy server ${name} needs a url in [galaxy_server.${name}]`);
}
