import { defineAction, defineOptions } from 'fettle/plugin';

export default defineAction({
  doc: 'Fails the host with a message.',
  readsAhead: true,
  options: defineOptions({ msg: { type: 'raw', default: 'Failed as requested from task', doc: 'Why it fails.' } }),
  run: ({ msg }) => ({ failed: true, msg }),
});
