import { tolerant } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import type { Origin } from '../../base/origin.ts';
import { secretsIn } from '../../base/secrets.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { Blob } from '../../tree/blob.ts';
import type { Chunk } from '../../yaml/split.ts';
import type { RenderSession } from '../session.ts';
import { readLocalDependencies } from './chart.ts';
import { resolveDependencies } from './dependencies.ts';
import { helmFailure } from './failure.ts';
import type { Release } from './release.ts';
import { helmJob } from './stage.ts';
import { ReleaseTracer } from './trace/tracer.ts';
import { mergeValues } from './values.ts';

export interface RenderedRelease {
  /** Helm's own output, from which the verdict comes. */
  text: Blob;
  manifests: Manifest[];
}

const SOURCE_LINE = '# Source: ';

/** The template that helm names above a document. Later documents of one template may have no such line. */
function sourceOf(text: string, chunk: Chunk): string {
  const own = chunk.text.indexOf(SOURCE_LINE);
  const start =
    (own >= 0 && own < 3 ? chunk.offset + own : text.lastIndexOf(SOURCE_LINE, chunk.offset)) + SOURCE_LINE.length;
  return text.slice(start, text.indexOf('\n', start)).trim();
}

/** Renders with the real helm. `howToSet` tells this kind of unit's user where a missing value goes. */
export async function renderRelease(
  wanted: Omit<Release, 'capabilities'> & Partial<Release>,
  session: RenderSession,
  howToSet: (key: string) => string,
): Promise<RenderedRelease> {
  const given = mergeValues(wanted.values);
  const chart = await resolveDependencies(wanted.chart, given, session.context.fetcher).catch(
    async (error: unknown) => {
      await readLocalDependencies(wanted.chart);
      throw error;
    },
  );
  const release: Release = { capabilities: session.context.capabilities, ...wanted, chart };
  const rendered = await session.context.renderer.render(helmJob(release));
  if (rendered.error !== undefined) {
    // A template or a schema may quote the value that it refuses.
    for (const secret of secretsIn([tolerant(() => chart.defaults.value) ?? null, given])) session.keepSecret(secret);
    throw helmFailure(release, rendered.error, howToSet);
  }
  const tracer = new ReleaseTracer(release);
  const text = rendered.output;
  const sources = new Map<Json, string>();
  const originOf = (value: Json, chunk: Chunk): Origin => {
    const source = sourceOf(text.text, chunk);
    sources.set(value, source);
    return tracer.originOf(source, value);
  };
  session.checkValuesLater(() => tracer.unusedValues());
  const manifests = session.take(session.context.reader.rendered('helm', text, originOf));
  return { text, manifests: tracer.steadied(manifests.map((one) => [sources.get(one.value) ?? '', one])) };
}
