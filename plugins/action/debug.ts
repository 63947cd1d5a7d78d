import { Expression, Template } from 'fettle/internal';
import {
  type ActionContext,
  type ArgsOf,
  type Dict,
  defineAction,
  defineOptions,
  ModuleFailure,
  type ModuleResult,
  type Value,
} from 'fettle/plugin';

const options = defineOptions(
  {
    msg: { type: 'raw', doc: 'What to print. With neither option it is "Hello world!".' },
    var: { type: 'raw', doc: 'A variable or expression to print, written without braces.' },
    verbosity: { type: 'int', default: 0, doc: 'Print only with at least this many -v.' },
  },
  { mutuallyExclusive: [['msg', 'var']] },
);

export default defineAction({
  doc: 'Prints a message or the value of an expression.',
  readsAhead: true,
  options,
  expressions: ['var'],
  async run(args, context) {
    if (args.verbosity > context.controller.settings.verbosity) {
      return { skipped: true, skipped_reason: 'Verbosity threshold not met.' };
    }
    const result = await toResult(args, context);
    context.show('always');
    return result;
  },
});

async function toResult(args: ArgsOf<typeof options>, context: ActionContext): Promise<ModuleResult | Dict> {
  if (args.var === undefined || (args.var instanceof Expression && args.var.source === ''))
    return { msg: args.msg ?? (context.args.has('msg') ? null : 'Hello world!') };
  const { var: asked } = args;
  return new Map([await context.templar.settle(() => inspect(toExpression(asked, context), context))]);
}

/** Names, attributes and literal subscripts: it can read a variable, and do nothing else. */
const VARIABLE_PATH = /^[A-Za-z_]\w*(\.\w+|\[(-?\d+|'[^'\\]*'|"[^"\\]*")\])*$/;

/** `var: "{{ item }}"` names the expression indirectly. Text that may have come from a host must not become code. */
function toExpression(asked: Value, { templar, controller }: ActionContext): Expression {
  const span = asked instanceof Expression ? asked.span : undefined;
  if (asked instanceof Expression && !/\{[{%]/.test(asked.source)) return asked;
  const source = asked instanceof Expression ? templar.render(new Template(asked.source, span)) : asked;
  if (typeof source === 'string' && (VARIABLE_PATH.test(source) || controller.files.isAuthored(source))) {
    return new Expression(source, span);
  }
  throw new ModuleFailure('"var" must give the name of a variable', {}, 'write it without braces, or use "msg"');
}

function inspect(expression: Expression, { templar, controller }: ActionContext): [string, Value] {
  const { value, problems } = templar.preview(expression);
  for (const problem of problems) controller.report({ ...problem, severity: 'warning' });
  return [expression.source, orOmit(value)];
}

const orOmit = (value: Value | undefined): Value => (value === undefined ? '<<Omit>>' : value);
