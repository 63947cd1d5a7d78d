import { Expression } from 'fettle/internal';
import { type ActionContext, defineAction, defineOptions, isList, isTruthy, type Value } from 'fettle/plugin';

const options = defineOptions({
  that: { type: 'raw', required: true, doc: 'A condition, or a list of them, written like `when`.' },
  fail_msg: { type: 'raw', aliases: ['msg'], default: 'Assertion failed', doc: 'The message when one is false.' },
  success_msg: { type: 'raw', default: 'All assertions passed', doc: 'The message when all are true.' },
  quiet: { type: 'bool', default: false, doc: 'Print the result only with -v, as other tasks do.' },
});

export default defineAction({
  doc: 'Fails the host unless some conditions are true.',
  readsAhead: true,
  options,
  expressions: ['that'],
  async run({ that, fail_msg, success_msg, quiet }, context) {
    const broken = await context.templar.settle(() =>
      conditionsOf(that, context).find((test) => !holds(test, context)),
    );
    if (!quiet) context.show('always');
    if (broken === undefined) return { msg: success_msg };
    return {
      failed: true,
      evaluated_to: false,
      assertion: broken instanceof Expression ? broken.source : broken,
      msg: fail_msg,
    };
  },
});

/** `that: "{{ checks }}"` may give a list of conditions. */
function conditionsOf(that: Value, { templar }: ActionContext): Value[] {
  if (isList(that)) return that;
  const name = that instanceof Expression ? /^\s*\{\{\s*([\w.]+)\s*\}\}\s*$/.exec(that.source)?.[1] : undefined;
  const list = name && that instanceof Expression ? templar.render(new Expression(name, that.span)) : undefined;
  return isList(list) ? list : [that];
}

/** A string that came out of a variable is evaluated only if the project's authors wrote it. */
function holds(test: Value, { templar }: ActionContext): boolean {
  if (test instanceof Expression) return templar.condition(test);
  if (typeof test !== 'string') return isTruthy(test);
  return templar.with(new Map([['assertion', test]])).condition(INDIRECT);
}

const INDIRECT = new Expression('{{ assertion }}');
