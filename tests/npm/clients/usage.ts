// It is only compiled, to show that the package's types stand alone.

import { attach, instrument, ReadError, type LogRecord } from "wgsl-dbg";

const dbg = await attach(navigator.gpu, "check=all");
const records: LogRecord[] = (await dbg.read().catch((error: unknown) => (error as ReadError).log)).records;
export const lost: number[] = records.flatMap((record) => (record.kind === "dropped" ? record.count : []));
export const text: string = (await instrument("")).wgsl + (await dbg.report("capture"));
// @ts-expect-error There is no such format.
await dbg.report("pdf");
