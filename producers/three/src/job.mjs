// The example producer takes the protocol's types from here. They are the host's.

export * from "../../host/src/job.mjs";
