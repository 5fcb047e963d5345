// Decides what an Argo CD source's `repoURL` and revision ask for.

import { at, type Json, listAt, type Path, stringAt } from '../../base/json.ts';
import { isRange } from '../../gotemplate/functions/constraints.ts';
import type { GitReference } from '../../host/download/access.ts';
import { textOf } from '../helm/chart.ts';

/** Text such as `1.x` is a range of tags if any is in it, and else a branch. */
export function gitReferenceOf(source: Json | undefined, revisionField = 'targetRevision'): GitReference {
  const revision = textOf(at(source, revisionField));
  return {
    url: stringAt(source, 'repoURL')?.trim() ?? '',
    ref: revision === 'HEAD' ? undefined : revision,
    range: revision && isRange(revision) ? revision : undefined,
  };
}

/** Where an Application has its sources. */
export function sourcePathsOf(application: Json): Path[] {
  const several = [...listAt(application, 'spec', 'sources').keys()].map((index) => ['spec', 'sources', index]);
  if (several.length > 0) return several;
  return [at(application, 'spec', 'sourceHydrator') ? ['spec', 'sourceHydrator', 'drySource'] : ['spec', 'source']];
}
