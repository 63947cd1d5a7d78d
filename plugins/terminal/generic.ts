import { defineTerminal, ModuleFailure } from 'fettle/plugin';

export default defineTerminal({
  doc: 'A command line in the style of Cisco IOS, whose prompt is a name and then `>`, `#` or `$`.',
  prompts: [/(^|[\r\n])(\[[^\]\r\n]+\]|[\w(<][\w@.:/~()+-]*) ?[>#$] ?$/],
  errors: [
    /^% ?(invalid|unknown|unrecognized|incomplete|ambiguous|error|bad |access denied)/im,
    /^[ \t]*(syntax error|unknown command|invalid (command|input)|error:)/im,
  ],
  configuration: { show: 'show running-config', enter: 'configure terminal', leave: 'end' },

  async become(line, password) {
    if (/# ?$/.test(line.prompt)) return;
    const questions = [{ prompt: /password: ?$/i, answer: password ?? '' }];
    await line.send('enable', { questions, failsIfAskedAgain: true });
    if (!/# ?$/.test(line.prompt)) throw new ModuleFailure(`enable left the device at the prompt ${line.prompt}`);
  },

  unbecome: (line) => line.send('disable'),

  async leaveConfiguration(line) {
    if (line.prompt.includes('(conf')) await line.send('end');
  },
});
