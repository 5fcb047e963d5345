// Ties helm's output for one release to its sources.

import { lazy } from '../../../base/collections.ts';
import type { Json } from '../../../base/json.ts';
import type { Origin } from '../../../base/origin.ts';
import { type Manifest, toManifest } from '../../../kube/manifest.ts';
import type { UnusedValue } from '../../unit.ts';
import type { Release } from '../release.ts';
import { Evaluator } from './evaluator.ts';
import { TemplateOrigin } from './origin.ts';
import { withSteadyNames } from './random-names.ts';
import { unusedValuesOf } from './unused.ts';

/** Ties what helm printed for a release to its templates and values, without running helm again. */
export class ReleaseTracer {
  private readonly evaluator = lazy(() => new Evaluator(this.release));

  constructor(private readonly release: Release) {}

  /** The origin of one document that helm printed under `# Source: source`. It does no work until it is asked. */
  originOf(source: string, document: Json): Origin {
    return new TemplateOrigin(this.evaluator, source, document);
  }

  /** The objects, each given after the template that printed it, with random names made steady. */
  steadied(printed: [source: string, Manifest][]): Manifest[] {
    const steady = withSteadyNames(this.release.chart, this.evaluator, printed);
    return printed.map(([source, manifest]) => {
      const value = steady.get(manifest);
      return (value && toManifest(value, this.originOf(source, value))) ?? manifest;
    });
  }

  /** The security settings in the user's values that no template can read. */
  unusedValues(): UnusedValue[] {
    return unusedValuesOf(this.release);
  }
}
