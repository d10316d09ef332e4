// The server's tables of fields, causes and formats. They are loaded once, before the first view.

import { call } from "./session.js";

/** @type {Api.Schema} */
export const schema = { fields: {}, causes: {}, formats: {}, leave_out_as: [], micr_keys: {}, side_pattern: "" };

export async function loadSchema() {
  if (!schema.leave_out_as.length) Object.assign(schema, await call("GET", "v1/schema"));
}
