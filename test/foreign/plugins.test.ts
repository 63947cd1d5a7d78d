import { expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { isRunning, play } from './support.ts';

const filters = (entries, head = '') => ({
  'filter_plugins/own.py': `import os, sys, time\n${head}\nclass FilterModule:\n  def filters(self): return {${entries}}`,
});
const lookup = (body) => ({
  'lookup_plugins/own.py': `import os, time
from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
  def run(self, terms, variables=None):
    ${body}`,
});
const show = (expression) => ({ debug: { msg: `{{ ${expression} }}` } });

describeWith({ packages: ['python3'] }, 'Python plugins', () => {
  test('share one Python, which ends with the run', async () => {
    const results = await play(filters('"pid": lambda _: os.getpid()'), [show('1 | pid')], { hosts: 'a,b' });
    expect(results[1].msg).toBe(results[0].msg);
    await expect.poll(() => isRunning(results[0].msg)).toBe(false);
  });

  test('are called once for each item, also when a slow call makes the template start again', async () => {
    const files = filters(
      '"count": lambda n: (time.sleep(0.06 * (n % 200 == 0)), next(calls))[1]',
      'calls = iter(range(9999))',
    );
    const [result] = await play(files, [show("range(600) | map('count') | list == range(600) | list")]);
    expect(result.msg).toBe(true);
  });

  test('a lookup that waits does not hold up other hosts', async () => {
    const files = lookup(`open("here-" + variables["inventory_hostname"], "w")
    while sum(name.startswith("here-") for name in os.listdir()) < 3: time.sleep(0.01)
    return ["met"]`);
    const results = await play(files, [show("lookup('own')")], { hosts: 'a,b,c' });
    expect(results.map(({ msg }) => msg)).toEqual(['met', 'met', 'met']);
  });

  test('give addresses, networks and the like as text', async () => {
    const files = filters('"network": ipaddress.ip_network', 'import ipaddress');
    const [result] = await play(files, [show("'10.0.0.0/8' | network")]);
    expect(result.msg).toBe('10.0.0.0/8');
  });

  test('a filter that crashes fails only its own host, and gives its line', async () => {
    const files = filters('"risky": lambda name: os.abort() if name == "b" else name');
    const task = show('inventory_hostname | risky');
    const results = await play(files, [task, show("'again' | risky")], { hosts: 'a,b,c' });
    const outcomes = results.map(({ msg, hint }) => hint ?? msg).sort();
    expect(outcomes).toEqual(['a', 'again', 'again', 'again', `at ${results.cwd}/filter_plugins/own.py:4`, 'c']);
  });

  test('a filter that waits does not hold up other hosts', async () => {
    const meet = 'def meet(name):\n  here.add(name)\n  while len(here) < 2: time.sleep(0.01)\n  return "met"';
    const files = filters('"meet": meet', `here = set()\n${meet}`);
    const results = await play(files, [show('inventory_hostname | meet')], { hosts: 'a,b' });
    expect(results.map(({ msg }) => msg)).toEqual(['met', 'met']);
  });

  test('a lookup that never answers does not outlast a cancelled run', async () => {
    const cancel = new AbortController();
    const onEvent = (event) => event.type === 'diagnostic' && cancel.abort();
    const files = lookup('self._display.warning("waiting"); time.sleep(1000)');
    await play(files, [show("lookup('own')")], { signal: cancel.signal, onEvent }).catch(() => {});
    expect(cancel.signal.aborted).toBe(true);
  });

  test("a host's text does not become code by way of a lookup's templar", async () => {
    const tasks = [
      { command: { argv: ['printf', '%s%s 6 * 7 }}', '{', '{'] }, register: 'r' },
      show("lookup('own', r.stdout)"),
    ];
    const results = await play(lookup('return self._templar.template(terms)'), tasks);
    expect(results[1].msg).toBe('{{ 6 * 7 }}');
  });

  test.for([
    ['an exception', filters('"bad": lambda n: n / 0'), /ZeroDivisionError.* at .*own\.py:4$/],
    ['a missing library', filters('"bad": str', 'import shiny'), /cannot load the plugin .*install shiny for/],
    ['a missing part of Ansible', filters('"bad": str', 'import ansible.cli'), /install ansible-core/],
    ['a value that a template cannot hold', filters('"bad": lambda _: object()'), /cannot hold a value of type object/],
    ['the end of Python', filters('"bad": os._exit'), /ended unexpectedly/],
  ])('explain %s', async ([, files, message]) => {
    const [result] = await play(files, [show('1 | bad')]);
    expect(`${result.msg} ${result.hint}`).toMatch(message);
  });

  test('explain that the controller has no Python', async () => {
    const [result] = await play(filters('"same": str'), [show('1 | same')], { env: { PATH: '/nowhere' } });
    expect(result.msg).toMatch(/need python3 on the controller/);
  });
});
