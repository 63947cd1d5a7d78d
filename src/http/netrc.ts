import { readFileSync } from 'node:fs';
import type { Config } from '../config/config.ts';
import { unlessItFails } from '../helpers/unless-it-fails.ts';

export interface NetrcLogin {
  readonly login: string;
  readonly password: string;
  /** It is the entry for every host that has none of its own. */
  readonly isDefault: boolean;
}

const DEFAULT_ENTRY = '';
/** A word, bare or in double quotes, in which a backslash protects the next character. */
const WORD = /\s*(?:"((?:\\.|[^"\\])*)"|((?:\\.|\S)+))/sy;

/** What `$NETRC` or ~/.netrc has for a host. As in Ansible, a file that cannot be read has nothing. */
export function netrcLogin(host: string, config: Config): NetrcLogin | undefined {
  const path = config.path(config.env.NETRC ?? '~/.netrc');
  return loginIn(unlessItFails(() => readFileSync(path, 'utf8')) ?? '', host);
}

export function loginIn(netrc: string, host: string): NetrcLogin | undefined {
  const entries = parseNetrc(netrc);
  const own = entries.get(host.replace(/^\[(.*)\]$/, '$1'));
  const fields = own ?? entries.get(DEFAULT_ENTRY);
  const [login, password] = [fields?.get('login') ?? fields?.get('user'), fields?.get('password')];
  return login && password ? { login, password, isDefault: !own } : undefined;
}

/** Each machine's fields. */
export function parseNetrc(text: string): Map<string, Map<string, string>> {
  let position = 0;
  const nextWord = () => {
    WORD.lastIndex = position;
    const [match, quoted, bare] = WORD.exec(text) ?? [];
    position += match?.length ?? 0;
    return (quoted ?? bare)?.replace(/\\(.)/gs, '$1');
  };
  const skipTo = (end: RegExp) => {
    const distance = text.slice(position).search(end);
    position = distance < 0 ? text.length : position + distance;
  };

  const entries = new Map<string, Map<string, string>>();
  let fields = new Map<string, string>();
  for (let keyword = nextWord(); keyword !== undefined; keyword = nextWord()) {
    if (keyword.startsWith('#')) skipTo(/\n/);
    else if (keyword === 'macdef') skipTo(/\n\r?\n/);
    else if (keyword === 'machine' || keyword === 'default') {
      fields = new Map();
      entries.set(keyword === 'default' ? DEFAULT_ENTRY : (nextWord()?.toLowerCase() ?? keyword), fields);
    } else fields.set(keyword, nextWord() ?? '');
  }
  return entries;
}
