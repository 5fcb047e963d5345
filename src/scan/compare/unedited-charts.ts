// Renders the head's charts as the base's configuration deploys them.

import type { Config } from '../../config/config.ts';
import type { Settings } from '../../config/settings.ts';
import { editedCharts, isOfChart } from '../../findings/loosened/charts.ts';
import type { PendingFinding } from '../../findings/pending.ts';
import { verdictFindings } from '../../findings/verdicts.ts';
import { isInScope } from '../../sources/scope.ts';
import { joinPath } from '../../tree/paths.ts';
import { type ClusterScan, reviewPods } from '../admit/admit.ts';
import { discover } from '../discover.ts';
import { podsOf } from '../pods.ts';
import { queueUnits, renderingOf } from '../render/render.ts';
import type { Tools } from '../settings/settings.ts';

/**
 * What the head's charts would yield, were they still deployed as the base's `charts` says.
 * Comparing base with head is not enough: one change can both bring a fault and move it out of sight.
 */
export async function uneditedFindings(
  config: Config,
  base: readonly ClusterScan[],
  head: readonly ClusterScan[],
  settings: Settings,
  tools: Tools,
): Promise<PendingFinding[]> {
  const revision = head[0]?.discovery.revision;
  const folders = revision ? editedCharts(config.settings, revision.config.settings) : [];
  if (!revision || folders.length === 0) return [];
  const discovery = discover({ tree: revision.tree, config, isBase: true }, { ...settings, generators: [] });
  const present = folders.filter((folder) => discovery.files.has(joinPath(folder, 'Chart.yaml')));
  const findings: PendingFinding[] = [];
  for (const [index, { target, admission }] of head.entries()) {
    const units = renderingOf(await queueUnits(discovery, target, settings, tools), (unit) =>
      isInScope(unit, settings.paths),
    ).units.filter((unit) => present.some((one) => isOfChart(unit, one)));
    // If a values file went with its entry, the base's own render is the best that is known.
    const lost = new Set(units.filter(({ output }) => output.failure).map(({ id }) => id));
    const remembered = base[index]?.reviews.filter(({ unit }) => lost.has(unit.id)) ?? [];
    findings.push(
      ...[...(await reviewPods(podsOf(units, discovery.podSources), admission)), ...remembered].flatMap(
        verdictFindings,
      ),
    );
  }
  return findings;
}
