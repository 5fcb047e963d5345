// Decides which releases a helmfile deploys: in each environment, and through the helmfiles that it lists.

import { unique } from '../../base/collections.ts';
import { blamed, InputError } from '../../base/errors.ts';
import { at, stringAt, stringsAt } from '../../base/json.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Trace } from '../../base/origin.ts';
import { parseSelector, selects } from '../../kube/selector.ts';
import { joinPath } from '../../tree/paths.ts';
import type { Sourced } from '../../yaml/source.ts';
import type { RenderSession } from '../session.ts';
import { dependOnValuesBelow, type LocatedFile, locateFiles } from './files.ts';
import { unknownKey } from './keys.ts';
import { itemsIn } from './layers.ts';
import { helmfileReleaseUnit } from './release.ts';
import { type ReleaseSpec, releaseSpec } from './release-spec.ts';
import { HelmfileState } from './state.ts';
import { readValues } from './values.ts';

const UNDECLARED = 'podgate-other';

interface Visit {
  environment: string;
  /** Whether the environment tells clusters apart. */
  isOneOfSeveral: boolean;
  overrides: Sourced[];
  selectors: string[];
  above: string[];
}

/** Each selector is `key=value,key!=value`, and one must hold. */
function isSelected({ labels }: ReleaseSpec, selectors: string[]): boolean {
  return selectors.length === 0 || selectors.some((selector) => selects(parseSelector(selector), labels));
}

/** A folder stands for the helmfiles in it. */
function helmfilesAt({ fileSource, path }: LocatedFile): LocatedFile[] {
  if (fileSource.tree.typeOf(path) !== 'folder') return [{ fileSource, path }];
  const names = fileSource.tree.list(path).filter((name) => /\.ya?ml(?:\.gotmpl)?$/.test(name));
  return names.map((name) => ({ fileSource, path: joinPath(path, name) }));
}

class HelmfileWalk {
  private count = 0;

  constructor(private readonly session: RenderSession) {}

  async visit(file: LocatedFile, namedAt: () => Trace, visit: Visit): Promise<void> {
    const { session } = this;
    if (visit.above.includes(file.path) || visit.above.length > LIMITS.releaseDepth || ++this.count > LIMITS.releases)
      throw new InputError('helmfiles list each other in a cycle, or past the limits', namedAt());
    const loading = new HelmfileState(file, visit.environment, visit.overrides, session).load(namedAt);
    const state = await loading.catch((error: unknown) => {
      dependOnValuesBelow(file);
      throw error;
    });
    if (!state.hasEnvironment) return;
    // The key may be what brings releases in.
    if (state.list('releases').length + state.list('helmfiles').length === 0 && state.unknownKey)
      throw state.unknownKey;
    for (const entry of state.list('releases')) await this.attempt(async () => this.release(entry, state, visit));
    for (const entry of state.list('helmfiles'))
      await this.attempt(() => this.visitListed(entry, state, { ...visit, above: [...visit.above, file.path] }));
  }

  attempt(work: () => Promise<void>): Promise<never[]> {
    return this.session.orNothing(work().then(() => []));
  }

  private release(entry: Sourced, state: HelmfileState, { selectors, isOneOfSeveral }: Visit): void {
    const spec = blamed(
      () => entry.origin.locate([]),
      () => releaseSpec(entry, state, this.session),
    );
    const whyNot = spec.whyNot ?? (isSelected(spec, selectors) ? undefined : 'no selector matches it');
    if (whyNot)
      this.session.setAside(
        entry.origin.locate([]),
        'never-created',
        `release ${spec.name} in the environment ${state.environment}: ${whyNot}`,
      );
    else this.session.yieldRelease(helmfileReleaseUnit(spec, state, isOneOfSeveral));
  }

  private async visitListed(entry: Sourced, state: HelmfileState, visit: Visit): Promise<void> {
    const { value, origin } = entry;
    const { session } = this;
    const line = (): Trace => origin.locate([]);
    const unknown = unknownKey('listedFile', [entry]) ?? state.unknownKey;
    if (unknown) throw unknown;
    const target = typeof value === 'string' ? value : (stringAt(value, 'path') ?? '');
    const onMissing = stringAt(state.setting('missingFileHandler')?.value);
    const files = await locateFiles(state.home, target, line, session);
    if (files.length === 0 && (onMissing ?? 'Error') === 'Error')
      throw new InputError(`${target} matches no file`, line());
    const overrides = await readValues(itemsIn([entry], 'values'), {
      home: state.home,
      data: state.data,
      session,
      onMissing: undefined,
    });
    const selectors = at(value, 'selectors') ? stringsAt(value, 'selectors') : visit.selectors;
    for (const file of files.flatMap(helmfilesAt))
      await this.attempt(() => this.visit(file, line, { ...visit, overrides, selectors }));
  }
}

/** The names show in a load, however that ends. Some helmfiles declare the others only when `default` is not asked for. */
async function declaredEnvironments(path: string, session: RenderSession): Promise<string[]> {
  const trial = session.trial();
  const states = ['default', UNDECLARED].map(
    (name) => new HelmfileState({ fileSource: trial.repository, path }, name, [], trial),
  );
  for (const state of states)
    await trial.orNothing(state.load(() => trial.repository.home(path).trace(1)).then(() => []));
  return unique(states.flatMap(({ declared }) => [...declared])).filter((name) => name !== UNDECLARED);
}

export async function yieldReleases(path: string, session: RenderSession): Promise<void> {
  const file = { fileSource: session.repository, path };
  const start = (): Trace => session.repository.home(path).trace(1);
  const declared = await declaredEnvironments(path, session);
  const configured = session.context.config.settings.helmfile?.environments;
  // A helmfile that declares nothing for them is still deployed somehow.
  const environments = declared.length === 0 ? ['default'] : (configured ?? declared);
  const walk = new HelmfileWalk(session);
  for (const environment of environments) {
    const visit = { environment, isOneOfSeveral: environments.length > 1, overrides: [], selectors: [], above: [] };
    await walk.attempt(() => walk.visit(file, start, visit));
  }
  if (configured && declared.length > 0 && !configured.some((name) => declared.includes(name)))
    session.assume(`${path} declares none of helmfile.environments.`);
}
