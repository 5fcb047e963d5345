import type { Json } from '../../../yaml/json.ts';
import { approximately, type Origin, pinned } from '../../../yaml/origin.ts';
import type { UnusedValue } from '../../unit.ts';
import type { Release } from '../release.ts';
import { templateOf } from '../templates.ts';

export class ReleaseTracer {
  constructor(private readonly release: Release) {}

  /** The origin of one document that helm printed under `# Source: source`. It does no work until it is asked. */
  originOf(source: string, _document: Json): Origin {
    return pinned(() => {
      const { chart, file } = templateOf(this.release.chart, source) ?? {
        chart: this.release.chart,
        file: 'Chart.yaml',
      };
      return approximately(chart.home(file).trace(1));
    });
  }

  unusedValues(): UnusedValue[] {
    return [];
  }
}
