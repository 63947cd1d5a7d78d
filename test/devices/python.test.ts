// A small collection in the form that vendors write theirs in. test/tools/network.tools.ts runs the real ones.
import { expect, test } from 'vitest';
import { describeWithAnsible } from '../support/ansible-core.ts';
import { labOf, playOf } from '../support/network/lab.ts';
import { LOGIN, ScriptedDevice } from '../support/network/scripted-device.ts';

const PLUGINS = 'collections/ansible_collections/acme/os/plugins';

const FILES = {
  [`${PLUGINS}/terminal/ios.py`]: `import json, re
from ansible.plugins.terminal import TerminalBase
class TerminalModule(TerminalBase):
    terminal_stdout_re = [re.compile(rb"\\w+(\\(.+\\))?[>#]$")]
    terminal_stderr_re = [re.compile(rb"invalid input", re.I)]
    def on_open_shell(self):
        self._exec_cli_command(b"terminal length 0")
    def on_become(self, passwd=None):
        self._exec_cli_command(json.dumps({"command": "enable", "prompt": "password:", "answer": passwd}))`,
  [`${PLUGINS}/cliconf/ios.py`]: `from ansible.plugins.cliconf import CliconfBase
class Cliconf(CliconfBase):
    calls = 0
    get_config = edit_config = get_capabilities = get_device_info = None
    def get(self, command, **options):
        self.calls += 1
        return "%d: %s" % (self.calls, self.send_command(command))
    def set_cli_prompt_context(self):
        self._connection.send(b"end")`,
  [`${PLUGINS}/modules/ios_facts.py`]: `from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.connection import Connection, ConnectionError
module = AnsibleModule({"command": {"default": "show privilege"}})
try:
    module.exit_json(ansible_facts={"said": Connection(module._socket_path).get(module.params["command"])})
except ConnectionError as error:
    module.fail_json(msg=str(error))`,
  [`${PLUGINS}/modules/fetch.py`]: `from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.connection import Connection
Connection(AnsibleModule({})._socket_path).get_file(source="flash:/a", destination="a")`,
  [`${PLUGINS}/action/ios.py`]: `from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return dict(self._execute_module(), through=self._play_context.network_os)`,
};

describeWithAnsible("a vendor's Python", ({ env }) => {
  test('its plugins remember each device, and its modules reach that device', async () => {
    const tasks = [
      'gather_facts:',
      'debug: msg="<{{ said }}>"',
      'cli_command: { command: configure terminal }',
      '{ acme.os.ios_facts: { command: nonsense }, ignore_errors: true, register: refused }',
      'acme.os.ios_facts:',
      `debug: msg="<{{ said }} {{ refused.through }} {{ 'Invalid input' in refused.msg }}>"`,
    ];
    const devices = [new ScriptedDevice(), new ScriptedDevice()];
    const { run } = await labOf(devices, {
      variables: `ansible_network_os=acme.os.ios ansible_become=true ansible_become_method=enable ansible_become_password=${LOGIN.enablePassword}`,
      files: { ...FILES, 'site.yml': playOf(tasks) },
    });
    const { stdout } = await run([], { env });
    const said = ['1: Current privilege level is 15', '4: Current privilege level is 15 acme.os.ios True'];
    expect(stdout.match(/(?<="<).*(?=>")/g), stdout).toEqual(said.flatMap((text) => [text, text]));
    const login = ['(login)', 'enable', LOGIN.enablePassword, 'terminal length 0'];
    const sent = [...login, 'show privilege', 'configure terminal', 'end', 'nonsense', 'show privilege'];
    expect(devices.map(({ received }) => received)).toEqual([sent, sent]);
  });

  test('its modules can ask for a file', async () => {
    const device = new ScriptedDevice();
    const files = { ...FILES, 'site.yml': playOf(['acme.os.fetch:']) };
    const { run } = await labOf([device], { variables: 'ansible_network_os=acme.os.ios', files });
    expect((await run([], { env })).stdout).toMatch('does not speak SCP');
    expect(device.received).toEqual(['scp -f flash:/a']);
  });
});
