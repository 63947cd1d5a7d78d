// profile.js: runs site.yml of the working folder, and prints as JSON what it changed, and what it had to wait for.
import { runPlaybook } from '../../dist/index.js';

const profile = { changed: 0, commands: 0, commandSeconds: 0 };

function onEvent({ type, status, result, looped }) {
  if (type === 'result' && status === 'changed') profile.changed++;
  const delta = (type === 'item-result' || (type === 'result' && !looped)) && result.get('delta');
  if (typeof delta !== 'string') return;
  profile.commands++;
  profile.commandSeconds += delta.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0);
}

const { exitCode, roundTrips, results } = await runPlaybook('site.yml', { onEvent });
if (exitCode === 0) console.log(JSON.stringify({ ...profile, roundTrips }));
else console.error(results.findLast(({ status }) => status === 'failed' || status === 'unreachable'));
process.exitCode = exitCode;
