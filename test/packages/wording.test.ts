import { expect, test } from 'vitest';
import apt from '../../plugins/module/packages/apt.ts';
import dnf from '../../plugins/module/packages/dnf.ts';
import rpmKey from '../../plugins/module/packages/rpm-key.ts';
import zypper from '../../plugins/module/packages/zypper.ts';
import { runTask } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { wrap } from '../support/wrappers.ts';
import { APT_REPOSITORY, fixture, KEY, throwawayHost } from './support.ts';

const SILENT = '$real "$@" >/dev/null 2>&1';

/** Each row runs with its program wrapped, and must fail. */
async function expectFailures({ host, shell }, rows) {
  for (const [program, code, module, args, message] of rows) {
    const { on, off } = wrap(program, code);
    await shell(on);
    await expect(runTask(module, args, { host }), `${program}: ${code}`).rejects.toThrow(message);
    await shell(off);
  }
}

describeWith({ root: true }, 'apt', () => {
  test('sees a change that apt.conf would hide', async () => {
    const { host } = await throwawayHost(`${APT_REPOSITORY}\necho 'quiet "2";' >/etc/apt/apt.conf.d/quiet`);
    for (const state of ['present', 'absent']) {
      expect(await runTask(apt, { name: 'zz-tool', state }, { host })).toMatchObject({ changed: true });
    }
  });

  test('fails on answers that it does not understand', async () => {
    const unreachable = 'echo "deb [trusted=yes] http://127.0.0.1:9/ ./" >/etc/apt/sources.list.d/down.list';
    // biome-ignore format: a table
    await expectFailures(await throwawayHost(APT_REPOSITORY), [
      ['apt-get', SILENT, apt, { name: 'zz-tool=1.0' }, 'the answer of apt-get: it printed nothing'],
      ['apt-get', SILENT, apt, { autoclean: true }, 'the answer of apt-get'],
      ['apt-cache', '$real "$@" | sed s/Candidate/Kandidat/', apt, { name: 'zz-tool', state: 'latest' }, 'Kandidat'],
      ['dpkg-query', 'echo broken >&2; exit 1', apt, { name: 'zz-tool', state: 'absent' }, 'dpkg-query: broken'],
      ['apt-get', `${unreachable}; $real -o Acquire::Retries=0 update`, apt, { update_cache: true, update_cache_retries: 1 }, 'W: Failed to fetch'],
    ]);
  });
});

describeWith({ root: true, packages: ['dnf', 'zypper', 'rpm', 'createrepo-c'] }, 'RPM', () => {
  test('dnf sees a change that dnf.conf would hide', async () => {
    const settings = "printf '[main]\\ndebuglevel=0\\ncolor=always\\n' >/etc/dnf/dnf.conf";
    const { host } = await throwawayHost(`${fixture('make-rpm-repository')}\n${settings}`);
    const { results } = await runTask(dnf, { name: 'zz-tool' }, { host });
    expect(results).toEqual(['Installed: zz-tool-2.0-1.noarch']);
    expect(await runTask(dnf, { name: 'zz-tool', state: 'latest' }, { host })).toMatchObject({ changed: false });
  });

  test('fails on answers that it does not understand, and on a damaged database', async () => {
    const machine = await throwawayHost(fixture('make-rpm-repository'));
    const absent = { name: 'zz-tool', state: 'absent' };
    const damage = 'for file in $($real -E %_dbpath)/*; do echo junk >$file; done; exec $real "$@"';
    // biome-ignore format: a table
    await expectFailures(machine, [
      ['zypper', SILENT, zypper, { name: 'zz-lib' }, 'the answer of zypper'],
      ['dnf', SILENT, dnf, { name: 'zz-tool' }, 'the answer of dnf'],
      ['rpm', SILENT, dnf, absent, 'the answer of rpm'],
      ['rpm', 'echo "error: db5 error(-30973)" >&2; echo package zz-tool is not installed; exit 1', zypper, absent, 'db5'],
      ['rpm', damage, rpmKey, { key: KEY.slice(-8), state: 'absent' }, 'cannot open Packages'],
    ]);
  });
});
