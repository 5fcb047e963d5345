import { resolve } from 'node:path';
import { lazy } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import { withTemporaryFolder } from '../host/cleanup.ts';
import { writeFiles } from '../host/write.ts';
import { chartUnit } from '../sources/chart-unit.ts';
import { type Discovery, peekText } from '../sources/discover.ts';
import { kustomizationUnit } from '../sources/kustomize/unit.ts';
import { type Generator, runGenerator, streamUnit } from '../sources/manifests/generated.ts';
import { manifestUnit } from '../sources/manifests/unit.ts';
import type { Candidate } from '../sources/queue.ts';
import type { Unit } from '../sources/unit.ts';
import { Blob } from '../tree/blob.ts';
import { type Matcher, pathMatcher } from '../tree/globs.ts';
import { folderOf, isUnder, joinPath, pathFromRoot } from '../tree/paths.ts';
import { chartRequests } from './charts.ts';
import type { Invocation, Side } from './invocation.ts';

/** What is cheap, or likely to claim others, goes first. Kustomizations add their depth, as outer ones claim inner ones. */
export const WAVES = { manifests: 0, kustomizations: 1, chartsOfReleases: 1000, charts: 1001 };

export function exclusionsOf({ options, policy }: Invocation): Matcher {
  return pathMatcher([...(policy.settings.exclude ?? []), ...(options.exclude ?? [])]);
}

function parseGenerator(text: string): Generator {
  const [, name, command] = /^([\w.-]+)=(.+)$/s.exec(text.trim()) ?? [];
  if (!name || !command) throw new UsageError(`--generator is "${text}"; it must be NAME=COMMAND`);
  return { name, command };
}

/** For the base, the command runs in a copy of that commit's files. */
function generate(
  { cwd, repository, options }: Invocation,
  { tree, isBase }: Side,
  generator: Generator,
): Promise<Blob> {
  if (!isBase) return runGenerator(generator, cwd, options.timeoutSeconds);
  return withTemporaryFolder((folder) => {
    writeFiles(
      folder,
      tree.files().flatMap((path): [string, Blob][] => {
        const blob = peekText(tree, path) === '' ? undefined : tree.read(path);
        return blob ? [[path, blob]] : [];
      }),
    );
    return runGenerator(generator, resolve(folder, pathFromRoot(repository.root, cwd)), options.timeoutSeconds);
  });
}

function streams(invocation: Invocation, side: Side): Unit[] {
  const { stdin, generators = [] } = invocation.options;
  const piped =
    stdin === undefined || side.isBase ? [] : [streamUnit('stdin', async () => new Blob(Buffer.from(stdin)))];
  return [
    ...piped,
    ...generators.map(parseGenerator).map((generator) =>
      streamUnit(
        generator.name,
        lazy(() => generate(invocation, side, generator)),
      ),
    ),
  ];
}

/** Every unit of a tree that may stand alone. */
export function candidatesOf(invocation: Invocation, side: Side, discovery: Discovery): Candidate[] {
  const { tree } = side;
  const siteOf = (file: string): string | undefined =>
    discovery.usesFlux ? /(?:^|\/)clusters\/([^/]+)\//.exec(file)?.[1] : undefined;
  const candidate = (unit: Unit, wave: number): Candidate => ({ unit, wave, site: siteOf(unit.place().file) });
  const declaresReleases = (file: string): boolean =>
    /argoproj\.io\/v1alpha1|toolkit\.fluxcd\.io/.test(peekText(tree, file));
  const releaseFolders = new Set(
    tree
      .files()
      .filter((file) => /(?:^|\/)templates\/.*\.ya?ml$/.test(file) && declaresReleases(file))
      .map(folderOf),
  );
  const yieldsReleases = (folder: string): boolean =>
    [...releaseFolders].some((inner) => isUnder(inner, joinPath(folder, 'templates')));
  return [
    ...streams(invocation, side).map((unit) => candidate(unit, WAVES.manifests)),
    ...discovery.manifests.map(({ file, mayBePatch }) => candidate(manifestUnit(file, mayBePatch), WAVES.manifests)),
    ...discovery.kustomizations.map((file) =>
      candidate(kustomizationUnit(file), WAVES.kustomizations + (discovery.usesFlux ? file.split('/').length : 0)),
    ),
    ...chartRequests(invocation, side, discovery.charts, exclusionsOf(invocation)).map((request) =>
      candidate(chartUnit(request), yieldsReleases(request.folder) ? WAVES.chartsOfReleases : WAVES.charts),
    ),
  ];
}
