// The origin of one document that helm printed.

import { remember } from '../../../base/collections.ts';
import { type Json, type Path, stringAt } from '../../../base/json.ts';
import type { Change, Origin, Plan, Trace } from '../../../base/origin.ts';
import { escapeRegExp } from '../../../base/words.ts';
import { metered } from '../../../gotemplate/budget.ts';
import { templateOf } from '../templates.ts';
import { agreedPath, existingPart, follow } from './align.ts';
import { type EvaluatedDocument, evaluateDocument } from './evaluated.ts';
import type { EvaluationMode, Evaluator } from './evaluator.ts';
import { Locator } from './locate.ts';
import { plansFor } from './rewrite.ts';
import { translated } from './template-plans.ts';

const MODES: EvaluationMode[] = ['alone', 'together'];

/** The origin of a document that helm printed. It trusts the evaluator only where the two agree. */
export class TemplateOrigin implements Origin {
  private readonly evaluations = new Map<EvaluationMode, EvaluatedDocument | undefined>();

  constructor(
    private readonly evaluator: () => Evaluator,
    private readonly source: string,
    private readonly document: Json,
  ) {}

  private evaluated(mode: EvaluationMode): EvaluatedDocument | undefined {
    return remember(this.evaluations, mode, () => evaluateDocument(this.evaluator(), this.source, this.document, mode));
  }

  locate(path: Path): Trace {
    for (const mode of MODES) {
      const evaluated = this.evaluated(mode);
      const own = evaluated && agreedPath(this.document, evaluated.printed.value, path);
      const trace = own && metered(() => new Locator(evaluated).locate(own));
      if (trace) return trace;
    }
    const { textLine: _, text: __, ...closest } = this.nearestAgreed(path) ?? this.byName(path);
    const isMissing = existingPart(this.document, path).length < path.length;
    return { ...closest, approximate: true, ...(isMissing && { missing: true }) };
  }

  private nearestAgreed(path: Path): Trace | undefined {
    const evaluated = this.evaluated('together') ?? this.evaluated('alone');
    const shared = evaluated && follow(this.document, evaluated.printed.value, path);
    return shared && metered(() => new Locator(evaluated).present(shared));
  }

  /** With no evaluation to go by: as far down the path as the template's own keys and indentation lead. */
  private byName(path: Path): Trace {
    const top = this.evaluator().release.chart;
    const { chart, file } = templateOf(top, this.source) ?? { chart: top, file: 'Chart.yaml' };
    const lines = chart.files.get(file)?.text.split('\n') ?? [];
    const kind = lines.findIndex((line) => line.trimEnd() === `kind: ${stringAt(this.document, 'kind')}`);
    let found = Math.max(0, kind);
    let column = -1;
    for (const name of existingPart(this.document, path)) {
      // Which item a line prints is not known.
      if (typeof name === 'number') break;
      const pattern = new RegExp(`^ {${column + 1},${column + 4}}${escapeRegExp(name)}:`);
      const next = lines.findIndex((line, index) => index >= found && pattern.test(line));
      if (next < 0) break;
      found = next;
      column = lines[next]?.search(/\S/) ?? 0;
    }
    return chart.home(file).trace(found + 1);
  }

  rewrite(changes: Change[]): Plan[] {
    for (const mode of MODES) {
      const evaluated = this.evaluated(mode);
      if (!evaluated || !changes.every(({ path }) => agreedPath(this.document, evaluated.printed.value, path)))
        continue;
      const own = translated(changes, this.document, evaluated.printed.value);
      return (own && metered(() => plansFor(evaluated, own))) ?? [];
    }
    return [];
  }
}
