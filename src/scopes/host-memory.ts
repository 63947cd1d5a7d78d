import type { Dict, Value } from '../values/value.ts';
import type { Layer } from './layer.ts';
import { mergeDeeply } from './scope.ts';

/** Variables that say how and as whom to connect, or what to run: a host must not choose these for the controller. */
const CONTROLS_CONNECTION = new RegExp(
  `^ansible_(${[
    'connection|host|port|user|password|timeout|executable|pipelining|facts|network_os|host_key_checking|module_compression',
    'private_key(_\\w+)?|remote_tmp|async_dir|system_tmpdirs|admin_users|common_remote_group|rsync_path|playbook_python',
    '(become|sudo|su|doas|runas|pbrun|pfexec|ksu|dzdo|pmrun|machinectl|sesu)(_\\w+)?|\\w+_interpreter|facts_modules',
    'ssh_(?!host_key_[a-z0-9]+_public)\\w+|(sftp|scp|sshpass|shell|control|paramiko|winrm|psrp|local|chroot|httpapi)_\\w+',
    '(docker|podman|kubectl|openssh|libssh)_(?!\\w*bridge$)\\w+',
    '(netconf|grpc|terminal|enable|network_cli|persistent)_\\w+|network_\\w+_errors|(command|connect|buffer_read)_timeout',
  ].join('|')})$`,
);

export const controlsConnection = (name: Value): boolean => typeof name === 'string' && CONTROLS_CONNECTION.test(name);

/** `ansible_hostname` is `ansible_facts.hostname`, but `ansible_local` keeps its prefix. */
function withoutPrefix(name: Value): Value {
  return typeof name === 'string' && name.startsWith('ansible_') && name !== 'ansible_local' ? name.slice(8) : name;
}

export const factsNamespace = (facts: Dict): Dict =>
  new Map(Array.from(facts, ([name, value]) => [withoutPrefix(name), value]));
export const factsAsVariables = (facts: Dict): Dict =>
  new Map([...facts].filter(([name]) => !controlsConnection(name)));

const NONE: Dict = new Map();

/** What a run has learnt about one host. It lasts from play to play. */
export class HostMemory {
  readonly #set: Dict = new Map();
  readonly #included: Dict = new Map();
  /** Above all but parameters and extra vars. */
  readonly layers: readonly Layer[] = [
    { values: this.#set, origin: 'set_fact or register' },
    { values: this.#included, origin: 'include_vars' },
  ];
  #facts = NONE;
  #factLayers: readonly Layer[] | undefined;

  /** As modules returned them. A new dict after each change. */
  get facts(): Dict {
    return this.#facts;
  }

  set facts(facts: Dict) {
    this.#facts = facts;
    this.#factLayers = undefined;
  }

  /** Just above the inventory's: `ansible_facts`, and with `inject` also each fact by itself. */
  factLayers(inject: boolean): readonly Layer[] {
    if (this.#factLayers) return this.#factLayers;
    const values: Dict = inject ? factsAsVariables(this.#facts) : new Map();
    this.#factLayers = [{ values: values.set('ansible_facts', factsNamespace(this.#facts)), origin: 'facts' }];
    return this.#factLayers;
  }

  set(name: Value, value: Value): void {
    this.#set.set(name, value);
  }

  include(variables: Dict, mergeDicts: boolean): void {
    for (const [name, value] of variables) {
      this.#included.set(name, mergeDicts ? mergeDeeply(this.#included.get(name) ?? null, value) : value);
    }
  }
}
