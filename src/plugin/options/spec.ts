import type { Dict, Value } from '../../values/value.ts';

/** What each option type becomes after Ansible's coercions. */
export interface OptionTypes {
  str: string;
  /** Text whose `~` and `$NAME` are expanded for the machine that it is used on. */
  path: string;
  bool: boolean;
  int: number;
  float: number;
  /** A size such as "10M", in bytes. */
  bytes: number;
  bits: number;
  /** JSON text; a list or dict is serialised. */
  json: string;
  dict: Dict;
  list: Value[];
  raw: Value;
}

export interface OptionSpec {
  readonly type: keyof OptionTypes;
  readonly doc: string;
  readonly required?: boolean;
  readonly default?: Value | readonly (string | number)[];
  readonly choices?: readonly (string | number | boolean)[];
  readonly aliases?: readonly string[];
  readonly elements?: Exclude<keyof OptionTypes, 'list'>;
  /** Empty text is a list of one empty item, and not an empty list. For a list whose emptiness means "all". */
  readonly keepsEmptyText?: boolean;
  /** A null for this required option is empty text, unless the option that this names is on and would make that harmful. */
  readonly nullIsEmptyUnless?: string;
  /** The keys of a dict, or of each dict in a list. */
  readonly options?: OptionSpecs;
  /** Rules among those keys. */
  readonly rules?: OptionRules;
  /** Its value is kept out of all output. */
  readonly secret?: boolean;
  /** Why fettle refuses the option. A value equal to `default` is accepted. */
  readonly unsupported?: string;
  /** Why the option makes no difference in fettle, for the docs. */
  readonly noEffect?: string;
  /** Accepted with this warning, as older Ansible accepted it. */
  readonly deprecated?: string;
}

export type OptionSpecs = Readonly<Record<string, OptionSpec>>;

export interface OptionRules<Name extends string = string> {
  readonly mutuallyExclusive?: readonly (readonly Name[])[];
  readonly requiredTogether?: readonly (readonly Name[])[];
  readonly requiredOneOf?: readonly (readonly Name[])[];
  /** When the option has the value, all the others are needed; or any one of them, with 'any'. */
  readonly requiredIf?: readonly (readonly [Name, string | boolean, readonly Name[], 'any'?])[];
  readonly requiredBy?: Partial<Record<Name, readonly Name[]>>;
  /** The option that takes a task's free-form text, as in `command: ls -l`. It arrives as `_raw_params`. */
  readonly freeForm?: Name;
  /** An unknown option gets a warning and not an error. For a module whose Ansible twin never looks at them. */
  readonly ignoresUnknown?: boolean;
}

type ItemOf<Spec extends OptionSpec, Type> = Spec extends { choices: readonly (infer Choice)[] }
  ? Choice
  : Spec extends { options: infer Nested extends OptionSpecs }
    ? Parsed<Nested>
    : Type extends keyof OptionTypes
      ? OptionTypes[Type]
      : Value;

type TypeOf<Spec extends OptionSpec> = Spec['type'] extends 'list'
  ? ItemOf<Spec, Spec['elements']>[]
  : ItemOf<Spec, Spec['type']>;

type AlwaysSet = { required: true } | { default: NonNullable<unknown> };

/** An option that is not given, or is null, takes its default or is undefined. */
export type Parsed<Specs extends OptionSpecs> = {
  [Name in keyof Specs as Specs[Name] extends AlwaysSet ? Name : never]: TypeOf<Specs[Name]>;
} & {
  [Name in keyof Specs as Specs[Name] extends AlwaysSet ? never : Name]?: TypeOf<Specs[Name]>;
};
