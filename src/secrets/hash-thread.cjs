// The thread that does the slow part of password hashes. Node runs this file as it is, so it is not TypeScript.
const { hash } = require('node:crypto');
const { parentPort } = require('node:worker_threads');

/**
 * The slow loop of MD5-crypt and SHA-crypt. Its inputs repeat every 42 rounds but for the last digest, so they are
 * made once.
 * @param {Extract<import('./hash-threads.ts').HashWork, {kind: 'crypt'}>} work
 */
function grind({ algorithm, start, key, salt, rounds }) {
  const inputs = Array.from({ length: 42 }, (_, round) => {
    const middle = [...(round % 3 ? [salt] : []), ...(round % 7 ? [key] : [])];
    const bytes = Buffer.concat(round % 2 ? [key, ...middle, start] : [start, ...middle, key]);
    return { bytes, digestAt: round % 2 ? bytes.length - start.length : 0 };
  });
  // As text, a digest costs half of what a new Buffer does.
  let digest = Buffer.from(start).toString('latin1');
  for (let round = 0; round < rounds; ) {
    for (const { bytes, digestAt } of inputs) {
      bytes.write(digest, digestAt, 'latin1');
      digest = hash(algorithm, bytes, 'binary');
      if (++round === rounds) break;
    }
  }
  return digest;
}

parentPort?.on('message', (/** @type {import('./hash-threads.ts').HashWork} */ work) => {
  parentPort?.postMessage(work.kind === 'crypt' ? grind(work) : require('bcryptjs').hashSync(work.password, work.salt));
});
