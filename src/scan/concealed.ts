import type { Draft } from '../findings/draft.ts';
import { editedCharts, isOfChart } from '../findings/loosened/charts.ts';
import { verdictDrafts } from '../findings/verdicts.ts';
import { judgeUnits, type Survey } from './assess.ts';
import type { Invocation } from './invocation.ts';
import { renderSide } from './render.ts';

/**
 * What the head's charts would yield, were they still deployed as the base's `charts` says.
 * Comparing base with head is not enough: one change can both bring a fault and move it out of sight.
 */
export async function uneditedDrafts(invocation: Invocation, base: Survey[], head: Survey[]): Promise<Draft[]> {
  const config = invocation.base?.config;
  const folders = config ? editedCharts(config.settings, invocation.head.config.settings) : [];
  if (!config || folders.length === 0) return [];
  const withoutCommands = { ...invocation, options: { ...invocation.options, generators: [] } };
  const renderings = await renderSide(withoutCommands, { tree: invocation.head.tree, config, isBase: true });
  return head.flatMap(({ judge, types, discovery }, index) => {
    const present = folders.filter((folder) => discovery.charts.includes(folder));
    const units = (renderings[index]?.units ?? []).filter((unit) => present.some((one) => isOfChart(unit, one)));
    // If a values file went with its entry, the base's own render is the best that is known.
    const lost = new Set(units.filter(({ failure }) => failure).map(({ id }) => id));
    const remembered = base[index]?.judged.filter(({ deployed }) => lost.has(deployed.id)) ?? [];
    return [...judgeUnits(units, types, judge), ...remembered].flatMap(verdictDrafts);
  });
}
