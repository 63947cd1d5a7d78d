import { needing } from 'fettle/internal';
import { defineModule, ModuleFailure, type Plan, type ReadOnlyHost, type Script, StepFailed, sh } from 'fettle/plugin';
import { type IptablesArgs, options } from './iptables/options.ts';
import { ruleWords } from './iptables/rule.ts';

/** What iptables or ip6tables says of the chain. */
interface Family {
  readonly command: Script;
  readonly rule: readonly string[];
  readonly hasChain: boolean;
  readonly hasRule: boolean;
  readonly policy?: string;
}

/** How it says that the rule or the chain is not there, or a chain or set that the rule names. */
const NOT_THERE =
  /does a matching rule exist|No chain\/target\/match by that name|(Chain|Set) .* does(n't| not) exist|Couldn't (load|find) target/;
/** What version 1.8.9 says when asked to list a chain that is not there. */
const NO_CHAIN = /chain `.*' in table `.*' is incompatible/;
/** For a rule that it cannot make sense of. Adding the rule then fails too, unless an earlier task is still to help. */
const BAD_RULE_RC = 2;

async function readFamily(host: ReadOnlyHost, program: string, args: IptablesArgs): Promise<Family> {
  const { chain = '', table, wait, flush, policy, chain_management } = args;
  const rule = ruleWords(args, program === 'ip6tables');
  const command = sh`${program} -t ${table} ${wait ? ['-w', wait] : []}`;
  const ask = async (question: Script, denials: readonly RegExp[]) => {
    const script = sh`${needing(program)}; exec ${command} ${question}`;
    const reply = await host.probe(script);
    if (reply.rc === 0) return reply.stdout;
    const isMissing = reply.rc <= BAD_RULE_RC && denials.some((denial) => denial.test(reply.stderr));
    if (isMissing || (reply.rc === BAD_RULE_RC && args.state === 'present')) return undefined;
    throw new StepFailed(script, reply);
  };
  const isAboutRule = rule.length > 0 && !policy;
  const [listing, found] = await Promise.all([
    !flush && (!isAboutRule || chain_management) ? ask(sh`-S ${chain}`, [NOT_THERE, NO_CHAIN]) : '',
    !flush && isAboutRule ? ask(sh`-C ${chain} ${rule}`, [NOT_THERE]) : undefined,
  ]);
  const current = /^-P \S+ (\S+)/.exec(listing ?? '')?.[1];
  return { command, rule, hasChain: listing !== undefined, hasRule: found !== undefined, policy: current };
}

/** The arguments of each command to run. */
function changesFor({ rule, hasChain, hasRule, policy: current }: Family, args: IptablesArgs): (readonly string[])[] {
  const { chain = '', policy, chain_management, rule_num } = args;
  if (args.flush) return [chain ? ['-F', chain] : ['-F']];
  if (policy) {
    if (current === undefined) {
      throw new ModuleFailure(`${chain} is not a built-in chain of ${args.table}, so it has no policy`);
    }
    return current === policy ? [] : [['-P', chain, policy]];
  }
  if (args.state === 'absent') {
    if (rule.length > 0) return hasRule ? [['-D', chain, ...rule]] : [];
    return chain_management && hasChain ? [['-X', chain]] : [];
  }
  const creation = chain_management && !hasChain ? [['-N', chain]] : [];
  const place = args.action === 'insert' ? ['-I', chain, ...(rule_num ? [rule_num] : [])] : ['-A', chain];
  return rule.length === 0 || hasRule ? creation : [...creation, [...place, ...rule]];
}

function decide(families: readonly Family[], args: IptablesArgs): Plan {
  const { ip_version, table, chain = null, flush, state, chain_management, wait = null } = args;
  const rule = families[0]?.rule.join(' ');
  const saysNothing = !rule && !flush && !args.policy && !chain_management;
  return {
    steps: families.flatMap((family) => changesFor(family, args).map((words) => sh`${family.command} ${words}`)),
    result: { ip_version, table, chain, flush, rule, state, chain_management, wait },
    warnings: saysNothing ? ['the task gives no rule; creating or deleting the chain needs chain_management'] : [],
  };
}

const PROGRAMS = { ipv4: ['iptables'], ipv6: ['ip6tables'], both: ['iptables', 'ip6tables'] };

export default defineModule({
  doc: 'Manages the rules, chains and policies of iptables in the running kernel.',
  options,
  read: (host, args): Promise<readonly Family[]> =>
    Promise.all(PROGRAMS[args.ip_version].map((program) => readFamily(host, program, args))),
  decide,
});
