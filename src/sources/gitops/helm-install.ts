// Renders a release of whose values some may be unknown, and decides whether its verdict hangs on those.

import { InputError } from '../../base/errors.ts';
import { objectAt } from '../../base/json.ts';
import type { Place } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { isTest } from '../helm/hooks.ts';
import type { Release } from '../helm/release.ts';
import { type RenderedRelease, renderRelease } from '../helm/render.ts';
import type { RenderSession } from '../session.ts';
import { isUnknown, mapStrings, securityDigest, stringPaths, unknownField } from './unknown-values.ts';

export type WantedRelease = Omit<Release, 'capabilities'> & Partial<Release>;

export interface Deployer {
  /** Where a missing value goes, such as `the release's values`. */
  valuesName: string;
  valuesLine(): Place;
  /** What it makes of helm's output. */
  finish(rendered: RenderedRelease, session: RenderSession): Manifest[] | Promise<Manifest[]>;
}

async function render(wanted: WantedRelease, deployer: Deployer, session: RenderSession): Promise<Manifest[]> {
  const howToSet = (key: string): string => `set ${key} under ${deployer.valuesName}`;
  return (await renderRelease(wanted, session, howToSet, (rendered) => deployer.finish(rendered, session))).manifests;
}

function withUnknownAs(wanted: WantedRelease, replacement: string | undefined): WantedRelease {
  const values = wanted.values.map(({ value, set }) => ({
    value: objectAt(mapStrings(value, (text) => (isUnknown(text) ? replacement : text))),
    set: set && { path: set.path },
  }));
  return { ...wanted, values };
}

export async function installRelease(
  wanted: WantedRelease,
  deployer: Deployer,
  session: RenderSession,
): Promise<Manifest[]> {
  const refuse = (reason: string | undefined): void => {
    if (reason) throw new InputError(reason, deployer.valuesLine(), 'unknown-value');
  };
  const hasUnknown = wanted.values.some(({ value }) => [...stringPaths(value, isUnknown)].length > 0);
  const trial = (replacement: string | undefined): Promise<Manifest[] | undefined> =>
    render(withUnknownAs(wanted, replacement), deployer, session.trial()).catch((error: unknown) => {
      if (error instanceof InputError) return undefined;
      throw error;
    });
  const manifests = await render(wanted, deployer, session).catch(async (error: unknown) => {
    // A schema or a template may want a number where the stand-in is.
    if (
      hasUnknown &&
      error instanceof InputError &&
      ['invalid', 'missing-value'].includes(error.code) &&
      (await trial(undefined))
    )
      refuse(`the chart refuses the stand-in for a value that is encrypted or not in the repository: ${error.message}`);
    throw error;
  });
  for (const object of manifests) refuse(unknownField(object));
  // The value may be a switch. If the chart does not render with it empty, it is not empty in the cluster.
  const emptied = hasUnknown && (await trial(''));
  if (emptied && securityDigest(emptied) !== securityDigest(manifests))
    refuse('a value that is encrypted or not in the repository switches a security field of the chart');
  return manifests;
}

/** For a deployer that installs, and does not run `helm test`. */
export function withoutTests({ manifests }: Pick<RenderedRelease, 'manifests'>, session: RenderSession): Manifest[] {
  return session.created(manifests, ({ value }) => (isTest(value) ? 'only helm test creates it' : undefined));
}
