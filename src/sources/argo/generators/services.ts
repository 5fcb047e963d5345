// Decides what stands in for the pull requests and repositories that only a service could list.

import { type Json, type JsonObject, objectAt, stringAt } from '../../../base/json.ts';
import { UNKNOWN } from '../../gitops/unknown-values.ts';
import type { Parameters } from '../parameters.ts';

/** A commit's id can only be printed, as an image's tag for one, so any will do. */
export const SOME_COMMIT = '0123456789abcdef0123456789abcdef01234567';

function unknowns(names: string): JsonObject {
  return Object.fromEntries(names.split(' ').map((name) => [name, UNKNOWN]));
}

export function standInPullRequest(): Parameters {
  const commits = {
    head_sha: SOME_COMMIT,
    head_short_sha: SOME_COMMIT.slice(0, 8),
    head_short_sha_7: SOME_COMMIT.slice(0, 7),
  };
  const others = unknowns('number title branch branch_slug target_branch target_branch_slug author labels');
  return { values: { ...others, ...commits }, sources: [], standsFor: 'pull-request' };
}

export function standInRepository(provider: Json): Parameters {
  const commits = { sha: SOME_COMMIT, short_sha: SOME_COMMIT.slice(0, 8), short_sha_7: SOME_COMMIT.slice(0, 7) };
  const organization =
    Object.values(objectAt(provider))
      .map((one) => stringAt(one, 'organization'))
      .find(Boolean) ?? UNKNOWN;
  const others = unknowns('repository repository_id url branch branchNormalized labels');
  return { values: { ...others, ...commits, organization }, sources: [], standsFor: 'repository' };
}
