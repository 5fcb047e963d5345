/** Why something that should have been judged was not. */
export type ProblemCode = 
/** The input is wrong, or its renderer refuses it. */
'invalid'
/** A chart is sound, but does not render until it is given a value. */
 | 'missing-value' | 'needs-fetch' | 'download-failed'
/** The machine that scans is at fault: a program is missing, or the disk is full. */
 | 'runner'
/** A fault of podgate's own. */
 | 'internal';
/** Why a file or object is left out on purpose. */
export type SetAsideCode = 'excluded' | 'library-chart' | 'incomplete-defaults' | 'unused-patch' | 'unused-component' | 'after-end-marker';
