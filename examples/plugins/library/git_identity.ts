import { defineModule, defineOptions, sh } from 'fettle/plugin';

const options = defineOptions({
  path: { type: 'path', required: true, doc: "git's configuration file." },
  email: { type: 'str', required: true, doc: 'The address for commits.' },
});

/** A module reads, then decides. `changed`, check mode and diff follow from the plan. */
export default defineModule({
  doc: "Sets git's user.email.",
  options,
  async read(host, { path }) {
    return (await host.query(sh`git config --file ${path} --get user.email`, { missingRc: 1 }))?.trim() ?? '';
  },
  decide(current, { path, email }) {
    const steps = current === email ? [] : [sh`git config --file ${path} -- user.email ${email}`];
    return { steps, result: { email }, diff: { before: `${current}\n`, after: `${email}\n` } };
  },
});
