import type { Settings } from '../config/settings.js';
import type { Target } from '../config/targets.js';
import type { RenderedUnit } from '../sources/rendered-unit.js';
import type { RenderContext, Unit } from '../sources/unit.js';
import type { Discovery } from './discover.js';
import type { Tools } from './settings.js';
export interface Rendering {
    target: Target;
    discovery: Discovery;
    context: RenderContext;
    /** Every unit that is deployed to the cluster. */
    all: readonly RenderedUnit[];
    /** Those of them that PATH asks for. */
    units: readonly RenderedUnit[];
    claimed: ReadonlyMap<string, string>;
}
/** For the base: the head's rendering, which stands for every unit that the change leaves alone. */
export interface Reusable {
    rendering: Rendering;
    changed: ReadonlySet<string>;
}
export declare function excludesUnit({ isExcluded }: Pick<Settings, 'isExcluded'>): (unit: Unit) => boolean;
export declare function render(discovery: Discovery, target: Target, settings: Pick<Settings, 'paths' | 'isExcluded' | 'shortcuts' | 'onProgress'>, tools: Tools, reusable?: Reusable): Promise<Readonly<Rendering>>;
