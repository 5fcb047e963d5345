import picocolors from 'picocolors';
export type Style = ReturnType<typeof picocolors.createColors>;
export declare function styleOf(color: boolean | undefined): Style;
/** Repository text on one line, with nothing that a terminal or a workflow runner would act on. */
export declare function plain(text: string): string;
/** Rows as aligned columns. */
export declare function table(rows: readonly string[][], indent?: string): string[];
export declare function diffLines(diff: string, style: Style): string[];
