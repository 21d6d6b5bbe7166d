// axe-core, which is loaded into the scripts' world before nameFaults is called.
declare const axe: typeof import("axe-core");
