import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseNetrc } from '../../src/http/netrc.ts';
import { freePort } from '../support/ports.ts';
import { project, serve } from './project.ts';

const COLLECTION = 'collection install acme.lib';
const ROLE = 'role install acme.base';

/** A project whose server_list is `servers`, each given by its settings. */
function listing(servers, files = {}) {
  const section = ([name, settings]) =>
    [`[galaxy_server.${name}]`, ...Object.entries(settings).map((pair) => pair.join(' = '))].join('\n');
  const sections = Object.entries(servers).map(section);
  return project({
    ...files,
    'ansible.cfg': ['[galaxy]', `server_list = ${Object.keys(servers)}`, ...sections].join('\n'),
  });
}

/** A server that lets `answer` take its first `times` requests for a path that matches. */
function faulty(path, answer, times = Number.POSITIVE_INFINITY) {
  let left = times;
  return serve({ intercept: ({ url }, response) => path.test(url) && left-- > 0 && [answer(response)] });
}

const status = (code) => (response) => response.writeHead(code, { 'retry-after': 0 }).end();
const nobody = async () => ({ url: `http://127.0.0.1:${await freePort()}` });
const authorizations = ({ requests }) => [...new Set(requests.map(({ headers }) => headers.authorization))];
const basic = (pair) => `Basic ${btoa(pair)}`;

describe('several servers', () => {
  const FAULTS = [
    ['is down', nobody, 'ECONNREFUSED'],
    ['answers 401', () => faulty(/./, status(401)), '401'],
    ['answers 500', () => faulty(/./, status(500)), '500'],
    ['is something else', () => faulty(/./, (response) => response.end('<html>')), 'not a Galaxy server'],
  ];

  test.each(FAULTS)('one that %s is passed over, with a warning', async (_, start, reason) => {
    const { galaxy } = await listing({ bad: { url: (await start()).url }, good: { url: (await serve()).url } });
    const passedOver = { rc: 0, stderr: expect.stringMatching(`skipping the Galaxy server bad: .*${reason}`) };
    for (const command of [COLLECTION, ROLE, 'collection verify acme.lib']) {
      expect(await galaxy(command), command).toMatchObject(passedOver);
    }
  });

  test('one that refuses only its listings is passed over for collections, but not for roles', async () => {
    const bad = await faulty(/\/v[13]\//, status(403));
    const { galaxy } = await listing({ bad: { url: bad.url }, good: { url: (await serve()).url } });
    expect([(await galaxy(COLLECTION)).rc, (await galaxy(ROLE)).rc]).toEqual([0, 1]);
  });

  test('one that stays busy is waited for once, not for each collection', async () => {
    const busy = await faulty(/\/v3\//, status(503));
    const { galaxy, installed } = await listing({ good: { url: (await serve()).url }, busy: { url: busy.url } });
    await galaxy('collection install acme.app');
    expect(installed()).toEqual(['app 2.0.0', 'lib 2.1.0']);
    expect(busy.requests.filter(({ url }) => url.includes('/v3/'))).toHaveLength(4);
  });

  test('an upgrade fails when none answers', async () => {
    const { galaxy, server } = await listing({ first: await nobody(), second: await nobody() });
    await galaxy(`${COLLECTION}:1.0.0 -s ${server.url}`);
    expect(await galaxy(`${COLLECTION} -U`)).toMatchObject({ rc: 1, stderr: expect.stringContaining('ECONNREFUSED') });
  });

  test("a requirement's own source is not replaced by another", async () => {
    const files = { 'r.yml': 'collections: [{name: acme.lib, source: own}]' };
    const { galaxy, installed } = await listing({ own: await nobody(), good: { url: (await serve()).url } }, files);
    expect([(await galaxy('collection install -r r.yml')).rc, installed()]).toEqual([1, []]);
  });

  test("a server's token is sent to no other", async () => {
    const mirror = await serve();
    const intercept = ({ url }, response) =>
      url.startsWith('/download') && response.writeHead(302, { location: mirror.url + url }).end();
    const [empty, hub] = [await serve({ collections: {} }), await serve({ token: 'planted-token', intercept })];
    const { galaxy, installed } = await project({
      'ansible.cfg': `[galaxy]\nserver_list = a, hub\n[galaxy_server.a]\nurl = ${empty.url}\n[galaxy_server.hub]\nurl = ${hub.url}/api/`,
    });
    expect((await galaxy('collection install acme.lib')).stderr).toContain('401');
    await galaxy('collection install acme.lib', { ANSIBLE_GALAXY_SERVER_HUB_TOKEN: 'planted-token' });
    expect(installed()).toEqual(['lib 2.1.0']);
    expect(new Set([...empty.requests, ...mirror.requests].map(({ headers }) => headers.authorization))).toEqual(
      new Set([undefined]),
    );
  });
});

describe("finding a server's API", () => {
  /** The API is at `root`, and every other path gets `otherwise`. */
  const mounted = (root, otherwise, exactly = `${root}/`) =>
    serve({
      intercept(request, response) {
        if (request.url === exactly) request.url = '/api/';
        else if (request.url.startsWith(`${root}/v`)) request.url = request.url.replace(root, '/api');
        else if (!/^\/(download|api\/v)/.test(request.url)) return response.writeHead(otherwise).end();
      },
    });

  test.each([
    ["Artifactory's", '/artifactory/api/ansible/repo', '/artifactory/api/ansible/repo/api', 404],
    ["Artifactory's, where the folder itself is refused", '/x/api/ansible/repo/', '/x/api/ansible/repo/api', 405],
    ["Automation Hub's", '/api/galaxy/content/published/', '/api/galaxy/content/published', 404],
    ['a root that is not named api', '/galaxy', '/galaxy', 403],
    ['a root that is served without its slash', '/repo', '/repo/api', 404, '/repo/api'],
  ])('works with %s', async (_, given, root, otherwise, exactly) => {
    const { galaxy, installed } = await listing({
      hub: { url: (await mounted(root, otherwise, exactly)).url + given },
    });
    expect([(await galaxy(COLLECTION)).stderr, installed()]).toEqual(['', ['lib 2.1.0']]);
  });

  test('reports a link that is no URL', async () => {
    const bad = await faulty(/./, (response) => response.writeHead(302, { location: 'http://[' }).end());
    const { galaxy } = await listing({ bad: { url: bad.url } });
    expect(await galaxy(COLLECTION)).toMatchObject({ rc: 1, stderr: expect.stringContaining('is not a URL') });
  });
});

describe('.netrc', () => {
  const ENTRY = 'machine 127.0.0.1 login pat password "open sesame"\n';

  test.each([
    ['a role from a server', () => ROLE],
    ['a collection from a server', () => COLLECTION],
    ['a role at a URL', (url) => `role install ${url}/download/acme.base/v1.tar.gz`],
    ['a collection at a URL', (url) => `collection install ${url}/download/acme.lib/1.0.0.tar.gz`],
  ])('gives the login for %s', async (_, command) => {
    const { galaxy, server } = await project({ '.netrc': ENTRY });
    expect((await galaxy(command(server.url))).rc).toBe(0);
    expect(authorizations(server)).toEqual([basic('pat:open sesame')]);
  });

  test("yields to a server's own token", async () => {
    const hub = await serve();
    await (await listing({ hub: { url: hub.url, token: 'own-token' } }, { '.netrc': ENTRY })).galaxy(COLLECTION);
    expect(authorizations(hub)).toEqual(['Token own-token']);
  });

  test('is found through NETRC, and its default login does not follow a redirect', async () => {
    const mirror = await serve();
    const intercept = ({ url }, response) =>
      url.startsWith('/download') && response.writeHead(302, { location: mirror.url + url }).end();
    const { galaxy, server } = await project({ logins: 'default login pat password sesame' }, { intercept });
    await galaxy(ROLE, { NETRC: 'logins' });
    expect([authorizations(server), authorizations(mirror)]).toEqual([[basic('pat:sesame')], [undefined]]);
  });

  test('is read whatever its words hold, and whatever stands between its entries', () => {
    const word = fc.string({ unit: fc.constantFrom(...'ab #"\\\'é'), minLength: 1 });
    const spellings = [(it) => `"${it.replace(/["\\]/g, '\\$&')}"`, (it) => it.replace(/["\\ ]/g, '\\$&')];
    const filler = fc.constantFrom(' ', '\r\n', ' # machine "x\n', '\nmacdef m\nmachine h password wrong\n\n');
    const property = fc.property(
      word,
      word,
      fc.constantFrom(...spellings),
      filler,
      (login, password, spell, between) => {
        const file = `machine H login ${spell(login)}${between}password ${spell(password)}${between}default login other`;
        expect(Object.fromEntries(parseNetrc(file).get('h'))).toEqual({ login, password });
      },
    );
    fc.assert(property, { seed: 1 });
  });
});

describe('OpenID', () => {
  /** A hub whose access tokens are said to last `lifetime` seconds, and in truth last for `uses` requests. */
  async function hubWith(settings, { lifetime = 900, uses = Number.POSITIVE_INFINITY } = {}) {
    const grants = [];
    let left = 0;
    const hub = await serve({
      intercept(request, response) {
        if (request.url !== '/sso') {
          const isValid = request.headers.authorization === `Bearer access-${grants.length}` && left-- > 0;
          return !isValid && response.writeHead(401).end();
        }
        return text(request).then((body) => {
          grants.push(Object.fromEntries(new URLSearchParams(body)));
          left = uses;
          response.end(JSON.stringify({ access_token: `access-${grants.length}`, expires_in: lifetime }));
        });
      },
    });
    const { galaxy } = await listing({ hub: { url: hub.url, auth_url: `${hub.url}/sso`, ...settings } });
    return { ...(await galaxy(COLLECTION)), grants, requests: hub.requests };
  }

  const ACCOUNT = { client_id: 'robot', client_secret: 'planted-secret' };
  const ACCOUNT_GRANT = { ...ACCOUNT, grant_type: 'client_credentials', scope: 'api.console' };

  test('exchanges an offline token once', async () => {
    const grant = { client_id: 'cloud-services', grant_type: 'refresh_token', refresh_token: 'long-lived' };
    const { rc, grants } = await hubWith({ token: 'long-lived' });
    expect([rc, grants]).toEqual([0, [grant]]);
  });

  test("asks for a service account's scope, and passes over a leftover token", async () => {
    const { rc, grants, stderr } = await hubWith({ ...ACCOUNT, token: 'leftover' });
    expect([rc, grants]).toEqual([0, [ACCOUNT_GRANT]]);
    expect(stderr).toContain('the token of the Galaxy server hub is not used');
  });

  test('replaces an access token that has run out before it is refused', async () => {
    const { rc, grants, requests } = await hubWith(ACCOUNT, { lifetime: 0, uses: 1 });
    expect(rc).toBe(0);
    expect(requests).toHaveLength(2 * grants.length);
  });

  test('replaces an access token that is refused early', async () => {
    const { rc, grants } = await hubWith(ACCOUNT, { uses: 2 });
    expect([rc, grants.length]).toEqual([0, 3]);
  });

  test('gives up when a new access token is refused too', async () => {
    expect(await hubWith(ACCOUNT, { uses: 0 })).toMatchObject({ rc: 1, stderr: expect.stringContaining('401') });
  });

  test('says what is missing', async () => {
    const stderr = expect.stringContaining('has an auth_url, but no token or client_secret');
    expect(await hubWith({})).toMatchObject({ rc: 1, stderr, requests: [] });
  });
});

describe('trying again', () => {
  const cutShort = (response) =>
    response.writeHead(200, { 'content-length': 999 }).write('{', () => response.destroy());

  test.each([
    ...[429, 520].map((code) => [`a rate limit that answers ${code}`, /v3/, status(code), 7]),
    ...[502, 503, 504].map((code) => [`a gateway that answers ${code}`, /download/, status(code), 3]),
    ['a dropped connection', /api/, (response) => response.destroy(), 1],
    ['an answer that breaks off', /v3/, cutShort, 1],
    ['a download that breaks off', /download/, cutShort, 1],
    ['a server that does not answer', /v3/, () => {}, 1, 2],
    ['a download that stalls', /download/, (response) => response.write('x'), 1, 2],
  ])('gets past %s', async (_, path, answer, times, timeout = 60) => {
    const { galaxy, installed } = await listing({ hub: { url: (await faulty(path, answer, times)).url, timeout } });
    expect([(await galaxy(COLLECTION)).stdout, installed()]).toEqual([
      expect.stringContaining('Trying again'),
      ['lib 2.1.0'],
    ]);
  });

  test.each([
    [520, 8],
    [500, 1],
  ])('ends, for status %i, after %i requests', async (code, count) => {
    const hub = await faulty(/v3/, status(code));
    expect((await (await listing({ hub: { url: hub.url } })).galaxy(COLLECTION)).rc).toBe(1);
    expect(hub.requests.filter(({ url }) => url.includes('v3'))).toHaveLength(count);
  });
});
