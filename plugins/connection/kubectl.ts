import { parseBoolean, shellSplit } from 'fettle/internal';
import { defineConnection, FettleError } from 'fettle/plugin';
import { commandLineConnection, option, ownSetting } from './command-line.ts';

/** Each flag, with the endings of its variables (`ansible_kubectl_…`) and of its environment names (`K8S_AUTH_…`). */
const FLAGS: Record<string, [variables: string[], env: string[]]> = {
  '--certificate-authority': [['ssl_ca_cert', 'ca_cert'], ['SSL_CA_CERT']],
  '--client-certificate': [['cert_file', 'client_cert'], ['CERT_FILE']],
  '--client-key': [['key_file', 'client_key'], ['KEY_FILE']],
  '--context': [['context'], ['CONTEXT']],
  '--kubeconfig': [['kubeconfig', 'config'], ['KUBECONFIG']],
  '--namespace': [['namespace'], ['NAMESPACE']],
  '--server': [
    ['host', 'server'],
    ['HOST', 'SERVER'],
  ],
  '--username': [['username', 'user'], ['USERNAME']],
};

export default defineConnection({
  doc: 'Runs tasks in a pod, with `kubectl exec`.',

  destination({ name, variables }, controller) {
    const setting = (names: string[], env: string[]) =>
      variables.text(...names.map((ending) => `ansible_kubectl_${ending}`)) ??
      ownSetting(
        controller,
        env.map((ending) => `K8S_AUTH_${ending}`),
      );
    if (setting(['password', 'token', 'api_key'], ['PASSWORD', 'TOKEN', 'API_KEY'])) {
      throw new FettleError({
        code: 'unsupported-option',
        summary: 'a kubectl token or password is not supported, because other users could read it in the process list',
        hint: 'put it in a kubeconfig file, and name that in ansible_kubectl_kubeconfig',
      });
    }
    const address = setting(['pod'], ['POD']) || (variables.text('ansible_host') ?? name);
    const verify = parseBoolean(setting(['verify_ssl', 'validate_certs'], ['VERIFY_SSL']) ?? true);
    const prefix = [
      'kubectl',
      ...Object.entries(FLAGS).flatMap(([flag, sources]) => option(flag, setting(...sources))),
      ...(verify === false ? ['--insecure-skip-tls-verify=true'] : []),
      ...shellSplit(setting(['extra_args'], ['EXTRA_ARGS']) ?? ''),
      ...['exec', '-i', address.includes('/') ? address : `pod/${address}`],
      ...[...option('-c', setting(['container'], ['CONTAINER'])), '--'],
    ];
    return { address, prefix, env: variables.table('ansible_kubectl_local_env_vars') };
  },

  connect: async ({ prefix, env }, { controller }) => commandLineConnection(prefix, controller, { env }),
});
