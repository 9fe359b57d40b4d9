// Runs the `main` of a WebAssembly program. A failed assertion traps, and so throws.
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
