// Runs a wasm32 program with no imports, and exits with its status. A panic is a trap, which throws.
import { readFile } from "node:fs/promises";
import process from "node:process";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
const status = instance.exports.main(0, 0);
process.stdout.write(status === 0 ? "the pinned hash\n" : "not the pinned hash\n");
process.exitCode = status === 0 ? 0 : 1;
