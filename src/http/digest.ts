import { createHash, randomBytes } from 'node:crypto';

export interface Credentials {
  readonly user: string;
  readonly password: string;
}

export interface RequestLine {
  readonly method: string;
  readonly url: string;
}

const HASHES = new Map([
  ['MD5', 'md5'],
  ['SHA', 'sha1'],
  ['SHA-256', 'sha256'],
  ['SHA-512-256', 'sha512-256'],
]);
const FIRST_USE = '00000001';

/** RFC 7616. Undefined for a challenge that asks for another algorithm, or for a digest of the body. */
export function digestAuthorization(
  challenge: ReadonlyMap<string, string>,
  { user, password }: Credentials,
  { method, url }: RequestLine,
  cnonce = randomBytes(8).toString('hex'),
): string | undefined {
  const { realm = '', nonce = '', opaque, algorithm, qop } = Object.fromEntries(challenge);
  const [name = '', session] = (algorithm ?? 'MD5').toUpperCase().split(/(?=-SESS$)/);
  const kind = HASHES.get(name);
  if (!kind || (qop && !qop.split(/\s*,\s*/).includes('auth'))) return undefined;
  // Header text stands for its bytes, one to a character.
  const hash = (...parts: string[]) => createHash(kind).update(parts.join(':'), 'latin1').digest('hex');
  const asBytes = (text: string) => Buffer.from(text).toString('latin1');
  const [username, uri] = [asBytes(user), url.replace(/^[^/]+\/\/[^/?#]*\/?|#.*/g, '').replace(/^/, '/')];
  const login = hash(username, realm, asBytes(password));
  const secret = session ? hash(login, nonce, cnonce) : login;
  const response = hash(secret, nonce, ...(qop ? [FIRST_USE, cnonce, 'auth'] : []), hash(method, uri));
  const quoted = Object.entries({ username, realm, nonce, uri, response, opaque, cnonce: qop && cnonce }).flatMap(
    ([key, value]) => (value === undefined ? [] : `${key}="${value.replace(/["\\]/g, '\\$&')}"`),
  );
  const bare = [...(algorithm ? [`algorithm=${algorithm}`] : []), ...(qop ? ['qop=auth', `nc=${FIRST_USE}`] : [])];
  return `Digest ${[...quoted, ...bare].join(', ')}`;
}
