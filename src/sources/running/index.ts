// Finds the files that record running pods. Nobody applies those, so their units hold no objects.

import type { FileSettings } from '../../config/config.ts';
import { normalizePath } from '../../tree/paths.ts';
import { defineUnit } from '../session.ts';
import type { Source } from '../source.ts';
import { WAVES } from '../source.ts';
import type { Unit } from '../unit.ts';

/** Those of any cluster. */
export function recordingFiles(settings: FileSettings): Set<string> {
  return new Set([settings, ...(settings.clusters ?? [])].flatMap(({ running = [] }) => running.map(normalizePath)));
}

function recordingUnit(file: string): Unit {
  return defineUnit(
    { id: file, type: 'running', configured: true, place: () => ({ file, line: 1 }) },
    async (session) => {
      session.repository.dependOn(file);
      return [];
    },
  );
}

export const runningSource: Source = {
  discover({ revision }) {
    const files = [...recordingFiles(revision.config.settings)];
    return {
      candidates: files.map((file) => ({ unit: recordingUnit(file), wave: WAVES.manifests })),
      taken: new Map(files.map((file) => [file, undefined])),
    };
  },
};
