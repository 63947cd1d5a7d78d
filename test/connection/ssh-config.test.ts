import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { allowedAlgorithms } from '../../plugins/connection/ssh/algorithms.ts';
import { SshConfig } from '../../plugins/connection/ssh/config.ts';
import { NeedsOpenSsh } from '../../plugins/connection/ssh/errors.ts';
import { requireSupported } from '../../plugins/connection/ssh/supported.ts';
import { parseArguments } from '../../plugins/connection/ssh/syntax.ts';
import { scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';

function configure(text, args, host = 'web1') {
  const folder = scratch({ included: 'Host web*\n  Port 2022\nHost other\n' });
  const file = join(scratch({ config: text.replaceAll('FOLDER', folder) }), 'config');
  const context = { shared: (create) => create({ settings: { config: { env: {}, cwd: folder } } }) };
  const all = ['-F', file, ...args];
  return { read: () => new SshConfig(host, parseArguments(all), context), command: [...all, host] };
}

describeWith({ packages: ['openssh-client'] }, 'ssh configuration', () => {
  test.each([
    ['the first value counts', 'Host web1\n User a\nHost *\n User b\n Port 23', []],
    ['arguments come first', 'User a\nPort 23', ['-l', 'b', '-oPort=24', '-p25']],
    ['a negated pattern vetoes', 'Host * !web?\n User a', []],
    ['names ignore case and may end in =', 'USER=a\n  hostNAME = Box.%h # note', []],
    ['quotes keep spaces', 'User "a b"\nHostKeyAlias \'x\'y', []],
    ['lines may end in CRLF', 'Host web1\r\n  User a\r\n', []],
    ["an included file's last Host ends with it", 'Include FOLDER/incl*\nUser a', []],
    ['an Include under another Host is passed over', 'Host db\n Include FOLDER/included', []],
    ['Match host sees HostName', 'HostName real\nMatch host real,x\n User a\nMatch originalhost real\n Port 23', []],
    ['Match needs every criterion', 'Match host web1 user nobody\n Port 23\nMatch !user nobody host w*\n Port 24', []],
    ['Match final reads again', 'Host real\n User a\nHost web1\n HostName real\nMatch final all\n Port 23', []],
    ['the first kind of proxy counts', 'ProxyJump gate', ['-o', 'ProxyCommand=nc %h %p']],
    ['ProxyJump none is final', 'Host web1\n ProxyJump none\nHost *\n ProxyJump gate', []],
    ['an IPv6 address is shortened', 'HostName 2001:0db8:0:0::1', []],
    ['flags can be joined', 'ForwardAgent no', ['-qAl', 'b']],
  ])('agrees with ssh -G: %s', (_, text, args) => {
    const { read, command } = configure(text, args);
    const said = execFileSync('ssh', ['-TG', ...command], { encoding: 'utf8' });
    const theirs = (name) => new RegExp(`^${name} (.*)$`, 'm').exec(said)?.[1];
    const config = read();
    const ours = {
      hostname: config.host,
      user: config.user,
      port: String(config.port),
      hostkeyalias: config.word('hostkeyalias'),
      proxyjump: config.proxy('proxyjump'),
      proxycommand: config.proxy('proxycommand'),
      forwardagent: config.flag('forwardagent') ? 'yes' : 'no',
    };
    expect(ours).toEqual(Object.fromEntries(Object.keys(ours).map((name) => [name, theirs(name)])));
  });

  test.each([
    ['an option that is not implemented', 'VerifyHostKeyDNS yes', []],
    ['an option that is not known', 'NewSafeguard yes', []],
    ['Match exec', 'Match exec true\n User a', []],
    ['a ProxyCommand after ProxyJump none', 'ProxyJump none\nProxyCommand nc %h %p', []],
    ['a forwarded port', '', ['-R', '80:localhost:80']],
  ])('leaves to ssh %s', (_, text, args) => {
    expect(() => requireSupported(configure(text, args).read())).toThrow(NeedsOpenSsh);
  });

  test.each([
    ['a list', 'aes256-ctr,chacha20-poly1305@openssh.com,aes128-ctr', ['aes256-ctr', 'aes128-ctr']],
    ['a removal', '-*-ctr,aes128*', ['aes256-gcm@openssh.com']],
  ])('offers only the ciphers that %s leaves', (_, setting, expected) => {
    expect(allowedAlgorithms(configure(`Ciphers ${setting}`, []).read(), 'ciphers')).toEqual(expected);
  });
});
