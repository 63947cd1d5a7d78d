import {
  type ArgsOf,
  type Controller,
  type Dict,
  defineLookup,
  defineOptions,
  FettleError,
  messageOf,
  str,
  type Value,
} from 'fettle/plugin';
import { exchange } from './http/exchange.ts';

const options = defineOptions({
  url: { type: 'str', doc: "The server's address: ANSIBLE_ETCD_URL, or else http://127.0.0.1:4001." },
  version: {
    type: 'str',
    choices: ['v1', 'v2', 'v3'],
    doc: "The server's API: ANSIBLE_ETCD_VERSION, or else v1. Servers since etcd 3.6 have only v3.",
  },
  validate_certs: { type: 'bool', default: true, doc: "Check the server's certificate." },
});

/** What Ansible's plugin gives for a key that is not there. */
const MISSING = 'ENOENT';

interface Node {
  readonly key?: string;
  readonly value?: string;
  readonly dir?: boolean;
  readonly nodes?: readonly Node[];
}

type Reply = Node & {
  readonly node?: Node;
  readonly kvs?: readonly Node[];
  readonly errorCode?: number;
  readonly header?: object;
};

/** Another server's JSON must not pass for a missing key or an empty value. */
const isFromEtcd = (reply: Reply, version: string) =>
  (version === 'v3' ? reply.header : (reply.errorCode ?? reply.node ?? reply.key)) !== undefined;

export default defineLookup({
  doc: 'The values of keys in etcd. Under v2 a directory gives a dict, and a key that is not there gives "ENOENT".',
  options,
  run: (terms, args, { controller }) =>
    Promise.all(terms.map((term) => read(str(term).trim().split(/\s/)[0] ?? '', args, controller))),
});

async function read(key: string, args: ArgsOf<typeof options>, { settings }: Controller): Promise<Value> {
  const { env } = settings.config;
  const {
    url = env.ANSIBLE_ETCD_URL ?? 'http://127.0.0.1:4001',
    version = env.ANSIBLE_ETCD_VERSION ?? 'v1',
    validate_certs,
  } = args;
  const path =
    version === 'v3' ? 'kv/range' : `keys/${key.split('/').map(encodeURIComponent).join('/')}?recursive=true`;
  const request = version === 'v3' ? JSON.stringify({ key: Buffer.from(key).toString('base64') }) : undefined;
  try {
    const address = new URL(`${url.replace(/\/$/, '')}/${version}/${path}`);
    const { status, reason, body } = await exchange(
      address,
      {},
      { timeout: 10, use_proxy: true, validate_certs },
      env,
      request,
    );
    // A server without this API also answers 404, but not in JSON.
    if (status !== 200 && !(status === 404 && body.includes('"errorCode"'))) {
      throw new Error(`HTTP error ${status} ${reason}`);
    }
    const reply: Reply = JSON.parse(body.toString());
    if (!isFromEtcd(reply, version)) throw new Error("the answer is not etcd's");
    if (version === 'v3') return reply.kvs?.[0] ? Buffer.from(reply.kvs[0].value ?? '', 'base64').toString() : MISSING;
    return reply.errorCode === undefined ? valueOfNode(reply.node ?? reply) : MISSING;
  } catch (error) {
    const summary = `cannot read "${key}" from etcd's ${version} API: ${messageOf(error)}`;
    throw new FettleError({ code: 'etcd-failed', summary, hint: 'check the options url and version' });
  }
}

function valueOfNode({ dir, nodes = [], value = '' }: Node): string | Dict {
  return dir ? new Map(nodes.map((node) => [node.key?.split('/').at(-1) ?? '', valueOfNode(node)])) : value;
}
