// The few commands of three vendors' command lines that the tests need. None of this was recorded from a real device.

/** A configuration of lines, some of which head a section of indented lines. */
class Sections {
  constructor(private readonly sections) {}

  copy() {
    return new Sections(structuredClone(this.sections));
  }

  /** Gives the section that the next line goes to, if any. */
  enter(line, section) {
    const keyOf = (text) => (/^(hostname|description|name|mtu) /.test(text) ? text.split(' ')[0] : text);
    if (/^(interface|vlan) /.test(line)) {
      this.sections[line] ??= [];
      return line;
    }
    const removed = /^no (.*)/.exec(line)?.[1];
    const isReplaced = (old) => keyOf(old) === keyOf(removed ?? line) || old === removed;
    if (section && !/^(no )?(hostname|ip (domain|name)|ntp|vlan)/.test(line)) {
      this.sections[section] = [
        ...this.sections[section].filter((old) => !isReplaced(old)),
        ...(removed ? [] : [line]),
      ];
      return section;
    }
    for (const old of Object.keys(this.sections).filter(isReplaced)) delete this.sections[old];
    if (!removed) this.sections[line] = [];
    return undefined;
  }

  lines(pattern = '') {
    return Object.entries(this.sections)
      .filter(([head]) => new RegExp(pattern).test(head))
      .flatMap(([head, body]) => [head, ...body.map((line) => ` ${line}`)]);
  }
}

const INVALID = "% Invalid input detected at '^' marker.";

/** `session` is one login's state, and `device` what outlasts it. A command gives its output, or asks a question. */
function likeIos(replies) {
  function configure(line, session, device) {
    if (/^(end|abort|commit)$/.test(line) || (line === 'exit' && !session.section)) {
      if (line === 'commit') device.config = session.candidate;
      if (line === 'commit' || line === 'abort') device.candidate = undefined;
      Object.assign(session, { configuring: false, section: undefined, candidate: undefined });
    } else if (line === 'exit') session.section = undefined;
    else if (line === 'show session-config diffs') {
      const [before, after] = [device.config.lines(), session.candidate.lines()];
      const only = (these, those, sign) => these.filter((one) => !those.includes(one)).map((one) => sign + one);
      return [...only(before, after, '-'), ...only(after, before, '+')].join('\n');
    } else if (/^nonsense/.test(line)) return INVALID;
    else if (line) session.section = (session.candidate ?? device.config).enter(line, session.section);
    return '';
  }

  function execute(line, session, device) {
    if (line === 'enable') {
      const onAnswer = (password) => {
        session.enabled = password === device.enablePassword;
        return session.enabled ? '' : { ask: 'Password: ', hidden: true, onAnswer };
      };
      return session.enabled ? '' : { ask: 'Password: ', hidden: true, onAnswer };
    }
    if (line === 'show privilege') return `Current privilege level is ${session.enabled ? 15 : 1}`;
    if (line === 'terminal length 0') session.pages = false;
    if (line === 'disable') session.enabled = false;
    if (/^(terminal |disable$|$)/.test(line)) return '';
    if (line in replies) return replies[line].replaceAll('HOSTNAME', hostname(device));
    if (!session.enabled) return INVALID;
    if (/^config(ure)?( terminal| session .*)?$/.test(line)) {
      // A session lasts until it is committed or aborted, even between logins.
      if (/session/.test(line)) device.candidate ??= device.config.copy();
      Object.assign(session, { configuring: true, candidate: /session/.test(line) ? device.candidate : undefined });
      return '';
    }
    const shown = /^show running-config(?: all)?(?: \| section (.*))?$/.exec(line);
    return shown ? device.config.lines(shown[1]).join('\n') : INVALID;
  }

  const hostname = (device) => device.config.lines('^hostname')[0]?.slice('hostname '.length) ?? 'Router';
  return {
    newConfig: () =>
      new Sections({ 'hostname r1': [], 'interface Ethernet1': ['description old'], 'interface Ethernet2': [] }),
    running: (device) => device.config.lines(),
    prompt({ configuring, section, enabled }, device) {
      const mode = configuring ? `(config${section ? '-if' : ''})` : '';
      return `${hostname(device)}${mode}${enabled ? '#' : '>'}`;
    },
    run: (line, session, device) => (session.configuring ? configure : execute)(line, session, device),
  };
}

const vyos = {
  newConfig: () => ["set interfaces ethernet eth0 description 'old'", "set system host-name 'r1'"],
  running: (device) => device.config,
  prompt: ({ candidate }) => (candidate ? '[edit]\nvyos@r1# ' : 'vyos@r1:~$ '),
  run(line, session, device) {
    const { candidate } = session;
    const [, verb, path, value] = /^(set|delete) (.*?)(?: '?([^' ]*|(?<=')[^']*)'?)?$/.exec(line) ?? [];
    if (line.startsWith('set terminal')) session.pages = false;
    else if (line === 'configure') session.candidate = [...device.config];
    else if (candidate && verb === 'delete')
      session.candidate = candidate.filter((old) => !old.includes(line.slice(7)));
    else if (candidate && verb && path !== 'nonsense')
      session.candidate = [
        ...candidate.filter((old) => !old.startsWith(`set ${path} `)),
        `set ${path} '${value}'`,
      ].sort();
    else if (candidate && line === 'compare') {
      const added = candidate.filter((one) => !device.config.includes(one));
      const isSame = added.length === 0 && candidate.length === device.config.length;
      return isSame ? 'No changes between working and active configurations.' : `[edit]\n+${added.join('\n+')}`;
    } else if (candidate && line.startsWith('commit')) device.config = candidate;
    else if (candidate && line.startsWith('exit')) session.candidate = undefined;
    else if (line === 'show version')
      return 'Version:          VyOS 1.4.0\nHardware model:   Scripted\nHardware S/N:     1';
    else if (line === 'show host name') return 'r1';
    else if (line.startsWith('show configuration commands')) {
      const [, word = ''] = /\| *grep (\S+)/.exec(line) ?? [];
      return device.config.filter((one) => one.includes(word)).join('\n');
    } else if (line) return `\n  Invalid command: [${line}]\n`;
    return '';
  },
};

export const DIALECTS = {
  ios: likeIos({
    'show version': [
      'Cisco IOS Software, Scripted Software (SCRIPTED-M), Version 15.9(3)M, RELEASE SOFTWARE (fc1)',
      '',
      'HOSTNAME uptime is 1 day',
      'System image file is "flash0:/scripted"',
      'Cisco IOSv (revision 1.0) with 460009K/62464K bytes of memory.',
      'Processor board ID 1',
    ].join('\n'),
  }),
  eos: likeIos({
    'show version': 'Arista vEOS\nSoftware image version: 4.30.0F',
    'show version | json': '{"version": "4.30.0F", "modelName": "vEOS", "serialNumber": "1"}',
    'show hostname | json': '{"hostname": "HOSTNAME", "fqdn": "HOSTNAME"}',
    'show configuration sessions': 'Maximum number of completed sessions: 1',
  }),
  vyos,
};
