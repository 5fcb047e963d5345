import type { Place } from '../base/origin.js';
/** Replaces `remove` whole lines, starting at `line`, with `insert`. With `remove` 0 it inserts before `line`. */
export interface Replacement extends Place {
    remove: number;
    insert: string[];
}
export interface Fix {
    summary: string;
    /** An `edit` changes the workload; a `grant` admits it unchanged; `advice` was not tried. */
    kind: 'edit' | 'grant' | 'advice';
    /** Tried along with the other fixes: the finding goes and none comes. That proves admission, not that the program works. */
    verified: boolean;
    /** It takes away something that the program may rely on. */
    changesBehaviour?: boolean;
    /** A unified diff. All findings that share an edit have the same fix, and so its diff. */
    diff?: string;
    replacements?: Replacement[];
    /** A new object to apply, such as a RoleBinding. */
    manifest?: string;
    note?: string;
}
