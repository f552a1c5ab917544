// The fields of a tool's form, made from its input schema.

import { el } from "./dom.js";
import { remembered } from "./forms.js";

const LONG_TEXTS = new Set(["text", "instructions"]);
let lastId = 0;

/** `values()` gives the required arguments and those that differ from their default, as a model would send them. */
export function schemaFields({ name: tool, inputSchema: schema }) {
  const required = new Set(schema.required);
  const specs = Object.entries(schema.properties ?? {});
  const fields = specs.map(([name, spec]) => field(tool, name, spec, required.has(name)));
  return {
    element: el("div.fields", {}, fields.map((each) => each.element)),
    values: () => Object.fromEntries(fields.flatMap((each) => each.entries())),
  };
}

function field(tool, name, spec, isRequired) {
  const id = `field-${++lastId}`;
  const { input, read } = control(name, spec);
  Object.assign(input, { id, name, ariaRequired: String(isRequired) });
  if (input.type !== "checkbox") remembered(`tool ${tool} ${name}`, input);
  input.setAttribute("aria-describedby", `${id}-help`);
  const help = [spec.description, spec.type === "array" && "One on each line."].filter(Boolean).join(" ");
  const isWide = isRequired || input.tagName === "TEXTAREA";
  return {
    element: el(
      `div.field${isWide ? ".wide" : ""}${spec.type === "boolean" ? ".tick" : ""}`,
      {},
      el("label", { htmlFor: id }, name, isRequired && el("span.hint", { ariaHidden: "true" }, " required")),
      input,
      el("small.hint", { id: `${id}-help` }, help),
    ),
    entries() {
      const value = read();
      return isRequired || (value !== "" && value !== spec.default) ? [[name, value]] : [];
    },
  };
}

function control(name, spec) {
  if (spec.type === "boolean") {
    const input = el("input", { type: "checkbox", checked: Boolean(spec.default) });
    return { input, read: () => input.checked };
  }
  if (spec.enum) {
    const options = spec.enum.map((choice) => el("option", { selected: choice === spec.default }, choice));
    const input = el("select", {}, options);
    return { input, read: () => input.value };
  }
  if (spec.type === "array") {
    const input = el("textarea", { rows: 4 });
    return { input, read: () => input.value.split("\n").filter((line) => line.trim()) };
  }
  const input = el(LONG_TEXTS.has(name) ? "textarea" : "input", { placeholder: spec.default ?? "" });
  if (spec.type !== "integer" && spec.type !== "number") return { input, read: () => input.value };
  input.inputMode = "numeric";
  // Anything else goes as typed, so that the server's own message shows.
  return { input, read: () => (/^-?\d+(\.\d+)?$/.test(input.value) ? Number(input.value) : input.value) };
}
