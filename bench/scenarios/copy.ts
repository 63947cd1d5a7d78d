// Copying over SSH, beside the tools made for it. Ansible is left out: it takes many minutes over the small files.
import { randomBytes } from 'node:crypto';
import { SSH_PACKAGES } from '../../test/support/sshd.ts';
import { describeTree, fleetMachine } from '../fleet.ts';
import { assertSame } from '../harness.ts';

export const packages = [...SSH_PACKAGES, 'rsync'];

const HOST = '127.0.0.1';

const copy = (bench, src, dest, options) =>
  bench.time(
    bench.fettle,
    '',
    ['all', '-i', `${HOST},`, '-u', 'deploy', '-m', 'copy', '-a', `src=${src} dest=${dest}`],
    options,
  );

async function smallFiles(bench, machine) {
  const files = Array.from({ length: 1000 }, (_, i) => [
    `folder${i % 40}/file${i}`,
    randomBytes(100 + i * 2).toString('hex'),
  ]);
  const source = `${bench.folder(Object.fromEntries(files))}/`;
  const [own, other] = ['/home/deploy/by-fettle', '/home/deploy/by-rsync'];
  for (const state of ['new', 'unchanged']) {
    const emptying = (dest) => ({ before: () => state === 'new' && machine.sh(`rm -rf ${dest}`) });
    const timing = await copy(bench, source, own, emptying(own));
    const rsync = await bench.median(['rsync', '-rc', source, `deploy@${HOST}:${other}`], emptying(other));
    assertSame('the copy', await describeTree(machine, own), await describeTree(machine, other));
    assertSame('whether it changed', timing.output.includes('CHANGED'), state === 'new');
    bench.report(`Copy 1,000 small files, ${state}`, timing, { 'rsync -c': rsync });
  }
}

async function largeFile(bench, machine) {
  const [source, dest] = ['/var/tmp/large', '/home/deploy/large'];
  await machine.sh(`head -c 500M /dev/urandom >${source}`);
  const before = () => machine.sh(`rm -f ${dest}`);
  const scp = await bench.median(['scp', '-q', source, `deploy@${HOST}:${dest}`], { before });
  const timing = await copy(bench, source, dest, { before });
  await machine.sh(`cmp ${source} ${dest}; rm ${source} ${dest}`);
  bench.report('Copy one 500 MB file', timing, { scp });
}

export async function run(bench) {
  const machine = await fleetMachine();
  await smallFiles(bench, machine);
  await largeFile(bench, machine);
}
