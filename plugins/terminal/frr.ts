import { defineTerminal } from 'fettle/plugin';

export default defineTerminal({
  doc: "FRRouting's vtysh, as the login shell.",
  prompts: [/(^|[\r\n])[\w.@:/+-]+(\([\w-]+\))?[>#] $/],
  errors: [
    /^% ?(\[\w+\] )?(unknown command|ambiguous command|command incomplete|configuration failed)/im,
    /^% ?(malformed|invalid|inconsistent|can't find|cannot|create .* first|specify .* first|.* not found)/im,
    /^\S+ (instance )?is (not|already) running/m,
  ],
  configuration: { show: 'show running-config', enter: 'configure terminal', leave: 'end' },
  open: (line) => line.send('terminal length 0'),

  async leaveConfiguration(line) {
    if (line.prompt.includes('(')) await line.send('end');
  },
});
