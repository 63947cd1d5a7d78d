import type { Config } from '../../config/config.ts';
import type { SettingTypes } from '../../config/table/spec.ts';
import { galaxyError } from '../shared/workshop.ts';

export interface ServerSettings {
  readonly name: string;
  readonly url: string;
  readonly token?: string;
  readonly username?: string;
  readonly password?: string;
  /** Where an OpenID token, or a client's secret, is exchanged for an access token. */
  readonly authUrl?: string;
  readonly clientId?: string;
  readonly clientSecret?: string;
  readonly checkCertificate?: boolean;
  readonly timeout?: number;
}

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
    auth_url: source('auth_url', 'str'),
    client_id: source('client_id', 'str'),
    client_secret: source('client_secret', 'str', true),
    validate_certs: source('validate_certs', 'bool'),
    timeout: source('timeout', 'int'),
  };
}

export function listedServer(name: string, config: Config): ServerSettings {
  const sources = serverSources(name);
  const read = (key: Exclude<keyof typeof sources, 'validate_certs' | 'timeout'>) =>
    config.read(sources[key]) || undefined;
  const url = read('url');
  if (!url) throw galaxyError('bad-setting', `the Galaxy server ${name} needs a url in [galaxy_server.${name}]`);
  return {
    name,
    url,
    token: read('token'),
    username: read('username'),
    password: read('password'),
    authUrl: read('auth_url'),
    clientId: read('client_id'),
    clientSecret: read('client_secret'),
    checkCertificate: config.read(sources.validate_certs),
    timeout: config.read(sources.timeout),
  };
}
