// ssh2's entry point also loads its server, its HTTP agents and node:https, so fettle imports only the parts it uses.

declare module 'ssh2/lib/client.js' {
  export { Client as default } from 'ssh2';
}

declare module 'ssh2/lib/agent.js' {
  export { BaseAgent, OpenSSHAgent } from 'ssh2';
}

declare module 'ssh2/lib/protocol/keyParser.js' {
  import type { ParsedKey } from 'ssh2';
  export function parseKey(data: Buffer | string, passphrase?: string): ParsedKey | Error;
}
