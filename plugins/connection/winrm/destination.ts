import { type Destination, didYouMean, type HostVariables, type Target } from 'fettle/internal';
import { type Controller, type Dict, dumpJson, fromPlain } from 'fettle/plugin';
import { badVariable } from './errors.ts';
import { defaultTransport, type OwnLogin, ownLogin, requireUsable, type Wishes } from './logins.ts';

/** How fettle's own HTTP client reaches the service. */
export interface Endpoint {
  readonly url: string;
  readonly checksCertificate: boolean;
  readonly authorities?: string;
  /** Empty for none, and left out for the environment's. */
  readonly proxy?: string;
}

export interface PythonLogin {
  /** For messages. */
  readonly kind: string;
  readonly plugin: 'winrm' | 'psrp';
  /** The plugin's variables, as JSON. */
  readonly variables: string;
}

export interface WinRmDestination extends Destination {
  readonly port: number;
  readonly operationTimeout: number;
  /** The read timeout. */
  readonly timeout: number;
  /** In the order in which they are tried. */
  readonly logins: readonly ((OwnLogin & Endpoint) | PythonLogin)[];
}

const PREFIX = 'ansible_winrm_';
const OWN = `host port user pass password scheme path transport cert_pem cert_key_pem ca_trust_path
  server_cert_validation message_encryption send_cbt proxy connection_timeout operation_timeout_sec read_timeout_sec`;
/** These concern only logins that Python makes. */
const FOR_PYTHON = `kinit_cmd kinit_mode kinit_args kinit_env_vars realm service keytab kerberos_delegation
  kerberos_hostname_override credssp_disable_tlsv1_2`;
const KNOWN = `${OWN} ${FOR_PYTHON}`.split(/\s+/).map((name) => PREFIX + name);

export const Port = { http: 5985, https: 5986 };
export const DEFAULT_SECONDS = { operation: 20, read: 30 };
/** pywinrm's word for "take it from the environment". */
const FROM_ENVIRONMENT = 'legacy_requests';

export function winRmDestination(target: Target, controller: Controller): WinRmDestination {
  const { variables } = target;
  warnOfUnknown(variables, controller);
  const account = accountOf(target, PREFIX);
  const { address, user, password, port = Port.https } = account;
  const scheme = choice(variables, 'scheme', ['http', 'https']) ?? (port === Port.http ? 'http' : 'https');
  const file = (name: string) => {
    const path = variables.text(PREFIX + name);
    return path && path !== FROM_ENVIRONMENT ? controller.settings.config.path(path) : undefined;
  };
  const endpoint: Endpoint = {
    url: urlOf(scheme, address, port, variables.text(`${PREFIX}path`) ?? '/wsman'),
    checksCertificate: choice(variables, 'server_cert_validation', ['validate', 'ignore']) !== 'ignore',
    authorities: file('ca_trust_path'),
    proxy: proxyOf(variables, PREFIX, controller),
  };
  const isSecure = scheme === 'https';
  const wishes: Wishes = {
    isSecure,
    user,
    password,
    certificateFile: file('cert_pem'),
    keyFile: file('cert_key_pem'),
    encryption: choice(variables, 'message_encryption', ['auto', 'always', 'never']) ?? 'auto',
    bindsChannel: variables.flag(`${PREFIX}send_cbt`) ?? true,
  };
  const loginFor = (transport: string) => {
    const { seals, needsPython } = requireUsable(transport, wishes);
    if (!needsPython && !/^socks/i.test(endpoint.proxy ?? ''))
      return { ...ownLogin(transport, wishes, seals), ...endpoint };
    const given = forPython(variables, PREFIX, { ...account, port }).set(`${PREFIX}transport`, [transport]);
    // With 'auto', pywinrm does not seal if its Kerberos library cannot.
    if (seals) given.set(`${PREFIX}message_encryption`, 'always');
    return { kind: transport, plugin: 'winrm', variables: dumpJson(given) } as const;
  };
  const transports = variables.list(`${PREFIX}transport`)?.filter(Boolean) ?? [];
  const logins = (transports.length > 0 ? transports : [defaultTransport(wishes)]).map(loginFor);
  return { address, port, user, ...timeoutsOf(variables), logins };
}

/** `prefix` starts the names of the connection's own variables. */
export function accountOf({ variables, ...target }: Target, prefix: string) {
  const passwords = ['ansible_ssh_pass', 'ansible_password', `${PREFIX}pass`, `${PREFIX}password`];
  return {
    address: variables.text('ansible_ssh_host', 'ansible_host', `${prefix}host`) || target.name,
    port: variables.integer('ansible_ssh_port', 'ansible_port', `${prefix}port`) ?? target.port,
    user: variables.text('ansible_ssh_user', 'ansible_user', `${prefix}user`) ?? target.user,
    password: variables.secret(...passwords) ?? target.password,
  };
}

export function forPython(variables: HostVariables, prefix: string, account: ReturnType<typeof accountOf>): Dict {
  const { address, port, user, password } = account;
  const common = { ansible_host: address, ansible_port: port, ansible_user: user, ansible_password: password };
  const given = new Map([...(fromPlain(common) as Dict), ...variables.values(variables.startingWith(prefix))]);
  return variables.isNull(`${prefix}proxy`) ? given.set(`${prefix}proxy`, null) : given;
}

/** Its password is kept out of all output. */
export function proxyOf(variables: HostVariables, prefix: string, { secrets }: Controller): string | undefined {
  const proxy = variables.text(`${prefix}proxy`);
  if (proxy === undefined) return variables.isNull(`${prefix}proxy`) ? '' : undefined;
  const password = /:(.+)@/s.exec(proxy.replace(/^\w+:\/\//, ''))?.[1];
  if (password) secrets.add(password);
  return proxy === FROM_ENVIRONMENT ? undefined : proxy;
}

function warnOfUnknown(variables: HostVariables, { report }: Controller): void {
  for (const name of variables.startingWith(PREFIX).filter((name) => !KNOWN.includes(name))) {
    const summary = `${name} is not a variable of the winrm connection, and has no effect`;
    report({ severity: 'warning', code: 'unknown-host-variable', summary, hint: didYouMean(name, KNOWN) });
  }
}

function choice<Choice extends string>(variables: HostVariables, name: string, choices: readonly Choice[]) {
  const value = variables.text(PREFIX + name);
  const chosen = choices.find((each) => each === value);
  if (value === undefined || chosen) return chosen;
  throw badVariable(`${PREFIX}${name} must be one of ${choices.join(', ')}, not '${value}'`);
}

function urlOf(scheme: string, address: string, port: number, path: string): string {
  const host = /^[^[]*:/.test(address) ? `[${address}]` : address;
  const origin = `${scheme}://${host}:${port}`;
  if (/[\s/\\?#@]/.test(address) || !URL.canParse(origin)) {
    throw badVariable(`'${address}', port ${port}, is not the address of a host`);
  }
  return `${origin}/${path.replace(/^\//, '')}`;
}

function timeoutsOf(variables: HostVariables) {
  const both = variables.integer(`${PREFIX}connection_timeout`);
  if (both) return { operationTimeout: both, timeout: both + DEFAULT_SECONDS.read - DEFAULT_SECONDS.operation };
  const operationTimeout = variables.integer(`${PREFIX}operation_timeout_sec`) ?? DEFAULT_SECONDS.operation;
  const timeout = variables.integer(`${PREFIX}read_timeout_sec`) ?? DEFAULT_SECONDS.read;
  if (operationTimeout > 0 && timeout > operationTimeout) return { operationTimeout, timeout };
  throw badVariable(
    `${PREFIX}read_timeout_sec (${timeout}) must exceed ${PREFIX}operation_timeout_sec (${operationTimeout}), and that must exceed 0`,
  );
}
