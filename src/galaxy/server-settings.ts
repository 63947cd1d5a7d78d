import type { SettingTypes } from '../config/spec.ts';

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
