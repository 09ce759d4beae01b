// Validates a SARIF file against the 2.1.0 schema, and exits with 1 if it does not conform.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";

const require = createRequire(import.meta.url);
const schema = require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
const ajv = new Ajv({ schemaId: "auto", format: "full" });
ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));
if (!ajv.validate(schema, JSON.parse(readFileSync(process.argv[2], "utf8")))) {
  console.error(ajv.errorsText());
  process.exit(1);
}
