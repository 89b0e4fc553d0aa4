#!/usr/bin/env node
// Runs the package's binary for this machine.

import { spawn } from "node:child_process";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";

const BLOCKED = 3;

const platform = `${process.platform}-${process.arch}`;
const binary = fileURLToPath(new URL(`bin/${platform}/forge-parity`, import.meta.url));
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });

// A terminal sends its interrupt to both processes, and the binary ends cleanly by itself.
process.on("SIGINT", () => {});
process.on("SIGTERM", () => child.kill());
child.on("exit", (code, signal) => {
  process.exitCode = signal ? 128 + constants.signals[signal] : Number(code);
});
child.on("error", (error) => {
  console.error(`error[binary-missing]: this package has no forge-parity that starts on ${platform}: ${error.message}`);
  console.error("  hint: build it from source, with cargo install --locked --path .");
  process.exitCode = BLOCKED;
});
