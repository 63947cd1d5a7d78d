import type { Layer } from '../scopes/layer.ts';
import { unchanging } from '../scopes/scope.ts';
import type { Dict } from '../values/value.ts';

export interface RoleLocation {
  /** As banners show it: qualified for a role in a collection, otherwise as it was asked for. */
  readonly name: string;
  readonly shortName: string;
  readonly path: string;
  readonly collection?: string;
}

interface RoleParts extends RoleLocation {
  readonly id: string;
  /** The role that depends on this one, or whose task included it. */
  readonly parent: Role | undefined;
  /** Brought in by include_role or import_role. */
  readonly included: boolean;
  /** Uses with the same identity run once for each host. */
  readonly identity: string;
  readonly allowDuplicates: boolean;
  readonly defaults: readonly Layer[];
  readonly vars: readonly Layer[];
  /** The `vars` of its entry in `roles` or `dependencies`. */
  readonly entryVars: readonly Layer[];
  readonly params: readonly Layer[];
}

/** Layers at the three levels of precedence that roles have, strongest first. */
export interface RoleLayers {
  readonly defaults: readonly Layer[];
  readonly vars: readonly Layer[];
  readonly params: readonly Layer[];
}

/** One use of a role, with its parameters and dependencies. */
export class Role {
  readonly name: string;
  readonly path: string;
  readonly dependencies: Role[] = [];
  #visible: RoleLayers | undefined;

  constructor(readonly parts: RoleParts) {
    this.name = parts.name;
    this.path = parts.path;
  }

  /** Nearest first. */
  get ancestors(): Role[] {
    const ancestors: Role[] = [];
    for (let role = this.parts.parent; role; role = role.parts.parent) ancestors.push(role);
    return ancestors;
  }

  /** At any depth, in the order they run. */
  get allDependencies(): Role[] {
    return this.dependencies.flatMap((role) => [...role.allDependencies, role]);
  }

  /** What the role's own tasks see. A parent's defaults beat a dependency's, but for vars it is the other way. */
  get visible(): RoleLayers {
    if (this.#visible) return this.#visible;
    const { ancestors, parts } = this;
    const inherited = (pick: (parts: RoleParts) => readonly Layer[]) => ancestors.flatMap((role) => pick(role.parts));
    const below = exportsOf(this.dependencies);
    this.#visible = {
      defaults: distinct([...parts.defaults, ...inherited((up) => up.defaults), ...below.defaults]),
      vars: distinct([
        ...parts.entryVars,
        ...parts.vars,
        ...below.vars,
        ...inherited((up) => [...up.vars, ...up.entryVars]),
      ]),
      params: [...parts.params, ...inherited((up) => up.params)],
    };
    return this.#visible;
  }
}

/** What the rest of the play sees of these roles: the later role wins, and a role beats its dependencies. */
export function exportsOf(roles: readonly Role[]): RoleLayers {
  const strongestFirst = roles.flatMap((role) => [...role.allDependencies, role]).reverse();
  return {
    defaults: distinct(strongestFirst.flatMap((role) => role.parts.defaults)),
    vars: distinct(strongestFirst.flatMap((role) => role.parts.vars)),
    params: [],
  };
}

function distinct(layers: readonly Layer[]): readonly Layer[] {
  const seen = new Set<Dict>();
  return unchanging(layers.filter(({ values }) => !seen.has(values) && seen.add(values)));
}
