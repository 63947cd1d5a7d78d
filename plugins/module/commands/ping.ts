import { defineModule, defineOptions, ModuleFailure, sh } from 'fettle/plugin';

export default defineModule({
  doc: 'Checks that the host can be reached and that its shell answers.',
  options: defineOptions({
    data: { type: 'str', default: 'pong', doc: 'What to return as `ping`. The value "crash" fails the task.' },
  }),
  async: 'detaches',
  supportsCheck: true,

  async run({ data }, { host }) {
    await host.query(sh`:`);
    if (data === 'crash') throw new ModuleFailure('Task failed: Module failed: boom');
    return { changed: false, ping: data };
  },
});
