import { expect, test } from 'vitest';
import { hashPassword } from '../../src/secrets/password-hash.ts';

const LONG = 'pässword '.repeat(9);

// The expected hashes are from the system's crypt(3), and Apache's from OpenSSL.
test.each([
  ['md5_crypt', { salt: 'abc' }, '$1$abc$JU88ulo3W/iZ9nQGigz/c.'],
  ['apr_md5_crypt', { salt: 'abc' }, '$apr1$abc$SA2pWp7IdG0fUW8FJmujp1'],
  ['sha256_crypt', { salt: 'abc', rounds: 1001 }, '$5$rounds=1001$abc$YRo5GP9988PqfYn.c6PisAolqO64kdhMI2j2s4DLFP7'],
  [
    'sha512_crypt',
    { salt: 'abc', rounds: 5000 },
    '$6$abc$FEorkSYh5H0WsC.lD3.AvWbfDUuTzeZV8n/tuaY4iBRHLdYPwm8yYiYi1Gz70P5wN1edshbBRLbKwWDJHUQ9X0',
  ],
  [
    'bcrypt',
    { salt: '1234567890123456789012', rounds: 4, ident: '2y' },
    '$2y$04$123456789012345678901uGqaN9kpAbPQANYlldroHYoGebgR/35q',
  ],
])('%s with %j', async (scheme, options, expected) => {
  expect(await hashPassword(LONG.slice(0, scheme === 'bcrypt' ? 20 : undefined), scheme, options)).toBe(expected);
});

test('a random salt differs each time', async () => {
  const [first, second] = await Promise.all([1, 2].map(() => hashPassword('x', 'md5_crypt')));
  expect(first).toMatch(/^\$1\$[./\w]{8}\$[./\w]{22}$/);
  expect(first).not.toBe(second);
});

test.each([
  ['sha512_crypt', { salt: 'a$b' }, 'only letters'],
  ['sha512_crypt', { rounds: 10 }, 'from 1000'],
  ['bcrypt', { salt: 'short' }, 'exactly 22'],
  ['des_crypt', {}, 'not supported'],
])('%s refuses %j', (scheme, options, message) => expect(hashPassword('x', scheme, options)).rejects.toThrow(message));
