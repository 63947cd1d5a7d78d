import { describe, expect, test } from 'vitest';
import { TAG_FLAGS } from '../../src/cli/frame/flags.ts';
import { Program } from '../../src/cli/frame/program.ts';
import { RUN_FLAGS } from '../../src/cli/run/options.ts';

async function parse(args) {
  let parsed;
  await new Program('fettle')
    .exitOverride()
    .configureOutput({ writeErr() {} })
    .argument('<playbook...>')
    .run({ ...RUN_FLAGS, ...TAG_FLAGS }, async (flags, operands) => {
      parsed = { ...flags, operands };
    })
    .parseAsync(args, { from: 'user' });
  return parsed;
}

describe('the command line', () => {
  test.each([
    ['takes flags after positionals', ['a.yml', '-C', 'b.yml'], { check: true, operands: ['a.yml', 'b.yml'] }],
    ['counts -v', ['-vvv', 'a', '--verbose'], { verbosity: 4 }],
    ['collects repeated flags', ['-i', 'x', '--inventory-file=y', '-iz', 'a'], { inventory: ['x', 'y', 'z'] }],
    ['splits a cluster that ends in a value', ['-bCf3', 'a'], { become: true, check: true, forks: 3 }],
    ['drops the = after a short flag', ['-e=a=1', '-eb=2', 'a'], { extraVars: ['a=1', 'b=2'] }],
    ['reads a value with spaces attached to a short flag', ['-e{"a": 1}', 'a'], { extraVars: ['{"a": 1}'] }],
    ['takes a third name', ['--ask-vault-pass', 'a'], { askVaultPass: true }],
    ['takes a prefix that two names of one flag share', ['--inv', 'x', '--extra=a=1', 'a'], { inventory: ['x'] }],
    ["prefers Ansible's flag for a prefix", ['--p', 'key', 'a'], { privateKeyFile: 'key' }],
    ['prefers an exact name to a longer one', ['--become', 'a'], { become: true }],
    ['takes a dashed value with a space', ['--ssh-extra-args', '-o A=b', 'a'], { sshExtraArgs: '-o A=b' }],
    [
      'takes a dashed value with a space after its =',
      ['--ssh-extra-args', '-Cb=nc %h', 'a'],
      { sshExtraArgs: '-Cb=nc %h' },
    ],
    ['takes a dashed value after =', ['--ssh-extra-args=-C', 'a'], { sshExtraArgs: '-C' }],
    ['takes an empty value', ['--limit', '', 'a'], { limit: '' }],
    ['takes a dashed operand with a space', ['-----BEGIN A', '-C', '-x y'], { operands: ['-----BEGIN A', '-x y'] }],
    ['takes a value with a space after a prefix', ['--extra=a=1 b=2', 'a'], { extraVars: ['a=1 b=2'] }],
    ['stops at --', ['--', '-C'], { operands: ['-C'] }],
  ])('%s', async (_, args, flags) => {
    expect(await parse(args)).toMatchObject(flags);
  });

  test.each([
    ['an ambiguous prefix', ['--li', 'a'], /could match --limit, --list-hosts/],
    ['an unknown flag', ['--chekc', 'a'], /unknown option '--chekc'/],
    ['a flag where a value belongs', ['--skip-tags', '--check', 'a'], /expects a value/],
    ['a missing last value', ['a', '--limit'], /argument missing/],
    ['a value for a switch', ['--check=no', 'a'], /unknown option/],
    ['no forks', ['-f', '0', 'a'], /1 or more/],
    ['two sources for one password', ['-k', '--conn-pass-file', 'f', 'a'], /cannot be used with/],
    ['a report over a playbook', ['--report', 'site.yml', 'a'], /must end in .html/],
  ])('refuses %s', async (_, args, message) => {
    await expect(parse(args)).rejects.toThrow(message);
  });
});
